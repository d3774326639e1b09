use fastrand::Rng;
use lockstep_engine::Value;
use lockstep_lang::read_value;
use lockstep_net::recording::Replay;
use lockstep_net::{Frame, Inbound, graph_hash};
use lockstep_suite::{document, document_with};

const TEXT: &str = "param n = 2\ncluster c = n\nprocess p\nlet mail = source_iter(c, []).send(p)";

fn random_value(rng: &mut Rng, depth: usize) -> String {
    let sort = rng.usize(..if depth == 0 { 4 } else { 10 });
    let mut inner = || random_value(rng, depth - 1);
    match sort {
        0 => rng.i64(..).to_string(),
        1 => format!("\"{}\"", "é\\n".repeat(rng.usize(..70))),
        2 => rng.bool().to_string(),
        3 => ["()", "None", "[]"][rng.usize(..3)].into(),
        4 => format!("({}, {})", inner(), inner()),
        5 => format!("[{}, {}]", inner(), inner()),
        6 => format!("set({}, {})", inner(), inner()),
        7 => format!("dict(({}, {}))", inner(), inner()),
        8 => format!("{{z: {}, a: {}}}", inner(), inner()),
        _ => format!("Tag({})", inner()),
    }
}

fn inbound_from_second_member() -> (Inbound, Vec<u8>) {
    let document = document(TEXT);
    let hash = graph_hash(&document);
    (Inbound::new(&document.graph, hash, 2), Frame::Hello { graph: hash, member: 1 }.bytes().unwrap().into())
}

#[test]
fn wherever_reads_end_exactly_the_whole_frames_are_delivered() {
    for (seed, mut rng) in crate::seeds(300) {
        let values: Vec<Value> =
            (0..rng.usize(1..8)).map(|_| read_value(&random_value(&mut rng, 3)).unwrap()).collect();
        let ((mut inbound, mut stream), mut ends) = (inbound_from_second_member(), Vec::new());
        for value in &values {
            stream.extend(Frame::message(0, 1, value).bytes().unwrap());
            ends.push(stream.len());
        }
        let (mut read, mut delivered) = (0, Vec::new());
        while read < stream.len() {
            let most = if rng.bool() { 3 } else { 200 };
            let next = (read + rng.usize(..=most)).min(stream.len());
            delivered.extend(inbound.read(&stream[read..next]).unwrap().into_iter().map(|(_, value)| value));
            read = next;
            assert_eq!(delivered, values[..ends.partition_point(|end| *end <= read)], "seed {seed}");
        }
    }
}

#[test]
fn a_bad_peer_gets_a_clear_error() {
    let other = graph_hash(&document_with(TEXT, "n=3"));
    let frame = |frame: Frame| frame.bytes().unwrap().to_vec();
    for (greets, bytes, why) in [
        (false, frame(Frame::Hello { graph: other, member: 1 }), "other parameters"),
        (false, frame(Frame::message(0, 1, &Value::Unit)), "did not greet"),
        (true, frame(Frame::message(0, 0, &Value::Unit)), "does not lead from it"),
        (true, vec![255; 4], "limit of 16 MiB"),
        (true, vec![0, 0, 0, 1, 2], "format 2"),
        (true, vec![0, 0, 0, 2, 1, 9], "damaged"),
    ] {
        let (mut inbound, hello) = inbound_from_second_member();
        inbound.read(if greets { &hello } else { &[] }).unwrap();
        assert!(inbound.read(&bytes).unwrap_err().contains(why), "{why}");
    }
}

const RECORDING: &[u8] = include_bytes!("../../../../tests/fixtures/format-1/recording.rec");

fn replayed(bytes: &[u8]) -> Result<Replay, String> {
    Replay::open(bytes).map(|mut replay| {
        while replay.advance() {}
        replay
    })
}

#[test]
fn a_recording_that_is_cut_anywhere_replays_as_far_as_it_is_whole() {
    let whole = replayed(RECORDING).unwrap();
    assert_eq!((whole.steps.len(), &whole.cut, &whole.mismatch), (13, &None, &None));
    let mut lengths: Vec<_> = (0..RECORDING.len())
        .filter_map(|end| replayed(&RECORDING[..end]).ok())
        .map(|cut| {
            assert!(cut.mismatch.is_none() && whole.steps.starts_with(&cut.steps));
            cut.steps.len()
        })
        .collect();
    lengths.dedup();
    assert_eq!(lengths, Vec::from_iter(0..13));
}

#[test]
fn a_recording_with_a_changed_output_is_caught() {
    let mut changed = RECORDING.to_vec();
    *changed.last_mut().unwrap() += 2;
    assert_eq!(
        replayed(&changed).unwrap().mismatch.unwrap(),
        "step 13: the real outputs of server are not those of the lock-step machine"
    );
}
