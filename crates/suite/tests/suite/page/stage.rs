use super::*;
use lockstep_engine::{Act, World};
use lockstep_lang::{Diagnostic, compile, gallery, read_value};
use lockstep_page::screen::trees::Tree;
use lockstep_suite::{document, random_graph, random_interleaving_step, steps};
use lockstep_view::stage::{Fact, Facts, Fitted, Frame, LINE, Look, Seating, convoys, film};

const LOGS: &str = "cluster c = 2\ninput xs at c = [1, me + 20]\noutput log = xs\n";

fn words(facts: &[Fact]) -> Vec<String> {
    facts.iter().map(|fact| fact.pieces.iter().fold(fact.name.clone(), |all, piece| all + " " + &piece.text)).collect()
}

#[test]
fn a_show_reads_outputs_and_probes_and_fails_in_its_own_place() {
    let shows = r#"show "log" at c = log[me] show "third" at c = 3 / me show "down" = crashed(c)"#;
    let mut page = with_text(&format!("{LOGS}{shows}"));
    let facts = &page.feed("c[0]", "xs").feed("c[0]", "xs").feed("c[1]", "xs").feed("c[1]", "xs").facts();
    assert_eq!(words(&facts.overall), ["down false false"]);
    assert_eq!(words(&facts.by_member[1]), ["log 1 21", "third 3"]);
    assert!(words(&facts.by_member[0])[1].starts_with("third fails: "));

    let [one, other] = [0, 1].map(|member| &facts.by_member[member][0].pieces);
    assert!(one[0].look == other[0].look && one[1].look != other[1].look && matches!(one[0].look, Look::Box(_, 2)));
    assert_eq!(one.iter().chain(other).map(|piece| piece.is_changed).collect::<Vec<_>>(), [false, false, false, true]);
}

#[test]
fn a_wrong_show_is_refused_and_the_word_stays_free() {
    for (more, cause) in [
        (r#"show "a" = log[me]"#, "has no `me`"),
        (r#"show "a" at d = 1"#, "no name `d`"),
        (r#"show "a" = xs"#, "a `show` cannot read it"),
        (&r#"show "a" = 1 "#.repeat(101), "limit of 100"),
    ] {
        let error = Diagnostic::first_error(&compile(&format!("{LOGS}{more}"), &[]).map(drop).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        document(&format!("{LOGS}let show = xs\noutput o = show\nfn f(show) =\nshow\nalways \"t\" = f(true)"))
            .shows
            .is_empty()
    );
}

#[test]
fn a_show_changes_no_search() {
    let states = |more: &str| {
        let text = format!(
            "process a\ncluster c = 2\noutput m = source_iter(c, [me]).send(a).values().assume_ordering()\n{more}"
        );
        let found = crate::search::searched(&document(&text), |search| search);
        (found.states, found.transitions)
    };
    assert_eq!(states(""), states(r#"show "all" = (m, waiting(m), crashed(a), fail("never run"))"#));
}

#[test]
fn every_protocol_of_the_gallery_shows_something_and_no_show_fails_in_its_runs() {
    for example in gallery::EXAMPLES {
        let own = document(example.text);
        let is_protocol = own.graph.members.len() > 1 && example.name != "hypotheses";
        assert_eq!(!own.shows.is_empty(), is_protocol, "{}", example.name);
        for run in &own.saved_runs {
            let own = compile(example.text, &run.settings).unwrap();
            let picture = film(&own, run.steps.iter().map(|saved| &saved.step), run.loop_start);
            assert!(!picture.contains("fails: ") && picture.contains(&format!("Step {0} of {0}", run.steps.len())));
        }
    }
}

#[test]
fn no_tiles_or_tokens_overlap_and_every_waiting_message_is_counted() {
    let are_apart =
        |a: &Frame, b: &Frame| a.right() <= b.x || b.right() <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
    let mut folded = 0;
    for (seed, mut rng) in crate::seeds(150) {
        let own = document(&random_graph(&mut rng, 16, true));
        let mut world = World::processes_only(&own.graph).unwrap();
        (0..rng.usize(..12)).for_each(|_| world.act(&random_interleaving_step(&world, &mut rng)).unwrap());
        let seating = Seating::new(&own.graph, (rng.i32(0..900), rng.i32(0..500)), rng.bool());
        let (all, unseen) = convoys(&world, &seating);
        let tokens = all.iter().flat_map(|convoy| &convoy.tokens);
        folded += tokens.clone().filter(|token| token.is_count).count();
        let frames: Vec<_> =
            seating.seats.iter().map(|seat| seat.tile).chain(tokens.map(|token| token.frame)).collect();
        for (index, frame) in frames.iter().enumerate() {
            assert!(
                frame.x >= 0 && frame.right() <= seating.width && frame.y + frame.height <= seating.height,
                "seed {seed}"
            );
            assert!(frames[..index].iter().all(|other| are_apart(frame, other)), "seed {seed}");
        }
        let counted: usize = all.iter().map(|convoy| convoy.tokens.last().unwrap().position + 1).chain(unseen).sum();
        assert_eq!(counted, world.waiting(), "seed {seed}");
        assert_eq!(Facts::read(&own, &mut world, None).by_member.len(), seating.seats.len());
    }
    assert!(folded > 0);
}

#[test]
fn a_token_delivers_its_own_queue_up_to_it_and_nothing_else() {
    let mut page = example("fan-in");
    page.feed("sources[0]", "letters").feed("sources[1]", "letters").feed("sources[1]", "letters");
    let deliver = |count| Stepping::Deliver(("sink".into(), "mail[1]".into()), count);
    assert_eq!(page.act(deliver(3)).act(deliver(2)).act(deliver(2)).steps()[3..], ["sink tick: take mail[1] 2"]);
}

#[test]
fn a_change_deep_in_a_large_value_is_marked() {
    let [old, new] = ["0..200", "(0..200).push(7)"].map(|log| read_value(&format!("{{log: {log}, term: 1}}")).unwrap());
    let tree = Tree::if_large(&new, Some(&old), 60).unwrap();
    let changed =
        |tree: &Tree| tree.parts.iter().filter(|part| part.is_changed).map(|part| part.key.clone()).collect::<Vec<_>>();
    assert_eq!(
        (changed(&tree), changed(&tree.parts[0]), tree.parts[0].unlisted),
        (vec!["log".into()], vec!["200".into()], 192)
    );

    let mut page = with_text("process p\ninput xs at p = [7]\noutput all = xs.fold(0..200, |all, x| all.push(x))");
    let change = &page.feed("p", "xs").card("p").card.outputs[0].change;
    assert!(change.value.ends_with("199, 7]") && change.old.as_ref().unwrap().ends_with("199]"), "{change:?}");
}

#[test]
fn a_film_keeps_users_text_as_text_and_ends_at_its_limit() {
    let own = document("title \"<b>\"\nprocess p\noutput o = source_iter(p, [\"</svg>&\"]).send(p)\nshow \"<i>\" = o");
    let acts: Vec<Act> = steps(&"p tick: take all;".repeat(300));
    let picture = film(&own, acts.iter(), None);
    assert!(
        ["<b>", "<i>", "</svg>&"].iter().all(|markup| !picture.contains(markup))
            && picture.contains("&lt;/svg&gt;&amp;")
    );
    assert!(picture.contains("Step 200 of 300") && !picture.contains("Step 201"));
}

fn fitted(shows: &str, width: i32, lines: i32) -> (Vec<String>, usize) {
    let page = with_text(&format!("process p\n{shows}"));
    let fitted = Fitted::new(&page.facts().by_member[0], width, lines * LINE);
    (fitted.lines.iter().map(|line| words(line).join(" | ")).collect(), fitted.hidden)
}

#[test]
fn what_a_tile_has_no_room_for_is_counted_and_the_newest_items_stay() {
    let three = r#"show "first" at p = 1 show "second" at p = [2] show "third" at p = [3]"#;
    assert_eq!(fitted(three, 150, 3), (vec!["first 1".into(), "second 2".into(), "third 3".into()], 0));
    assert_eq!(fitted(three, 150, 2), (vec!["first 1 | second 2".into(), "third 3".into()], 0));
    assert_eq!(fitted(three, 150, 1), (vec!["first 1 | second 2".into()], 1));

    let list = r#"show "l" at p = 0..15"#;
    assert_eq!(fitted(list, 150, 1), (vec!["l 12 more 12 13 14".into()], 0));
    assert!(fitted(list, 900, 1).0[0].starts_with("l 3 more 3 4 "));
    assert_eq!(fitted(r#"show "r" at p = {alpha: 1, beta: 2, gamma: 3, delta: 4}"#, 150, 1).1, 1);
    assert!(fitted(&format!("show \"t\" at p = \"{}\"", "x".repeat(40)), 150, 1).0[0].ends_with("x…"));
}

#[test]
fn two_facts_that_only_just_fit_a_line_have_one_each_if_there_is_room() {
    let two = r#"show "holds" at p = true show "passed" at p = true"#;
    assert_eq!(fitted(two, 150, 1), (vec!["holds true | passed true".into()], 0));
    assert_eq!(fitted(two, 150, 2), (vec!["holds true".into(), "passed true".into()], 0));
}

#[test]
fn a_film_counts_what_it_has_no_room_for() {
    let shows: String = (0..20).map(|number| format!("show \"list {number}\" at p = 0..15\n")).collect();
    let picture = film(&document(&format!("process p\n{shows}")), [].iter(), None);
    assert!(picture.contains(">14<") && !picture.contains(">0<") && picture.contains("+14 not shown"), "{picture}");
}

#[test]
fn a_token_says_as_much_as_its_room_holds() {
    let labels = |width| {
        let mut page = with_text(
            "process a\nprocess b\noutput o = source_iter(a, [(7, Append(1, 5)), (7, Append(1, 6))]).send(b)",
        );
        let scene = &page.act(Stepping::Everyone).run.scene;
        let (all, _) = convoys(scene.world(), &Seating::new(scene.graph(), (width, 100), true));
        all[0].tokens.iter().map(|token| token.label.clone()).collect::<Vec<_>>()
    };
    assert_eq!(labels(700), ["(7, Append(1, 5))", "(7, Append(1, 6))"]);
    assert_eq!(labels(460), ["Append(1, 5)", "Append(1, 6)"]);
    assert_eq!(labels(380), ["Append(1,…", "App…, 6))"]);
}

#[test]
fn tags_that_take_each_others_place_have_hues_far_apart() {
    for between in 0..25 {
        let others: String = (0..between).map(|number| format!("const c{number} = Other{number}\n")).collect();
        let shows = r#"show "role" at c = if me == 0 { first } else if me == 1 { Candidate } else { Leader }"#;
        let page = with_text(&format!("cluster c = 3\nconst first = Follower\n{others}{shows}"));
        let hue = |facts: &Vec<Fact>| if let Look::Badge(hue) = facts[0].pieces[0].look { hue } else { panic!() };
        let mut hues: Vec<_> = page.facts().by_member.iter().map(hue).collect();
        hues.sort();
        assert_eq!([hues[1] - hues[0], hues[2] - hues[1]], [120, 120]);
    }
}

#[test]
fn what_a_stutter_has_taken_in_is_on_the_tile_until_the_tick() {
    let mut page = example("lost-update");
    page.feed("clients[0]", "go").act(Stepping::Run("server".into(), Pace::Stutter));
    assert_eq!(words(&page.facts().by_member[0]), ["answer.batch (0, ())", "counter 0"]);
    assert_eq!(words(&page.tick("server").facts().by_member[0]), ["counter 0"]);
}

#[test]
fn a_film_marks_a_loss_a_loop_and_what_they_break() {
    let own = document(
        r#"process a process b
        output got = source_iter(a, [1]).send(b)
        may lose all
        eventually "it arrives" = got == [1]
        run "r" { a tick; b lose got; forever { a tick; b tick } }"#,
    );
    let run = &own.saved_runs[0];
    let picture = film(&own, run.steps.iter().map(|saved| &saved.step), run.loop_start);
    let shots: Vec<_> = picture.lines().filter(|line| line.contains("<g visibility")).collect();
    let marked = |words: &str| shots.iter().map(|shot| shot.contains(words)).collect::<Vec<_>>();
    assert_eq!(marked(">lost<"), [false, false, true, false, false]);
    assert_eq!(marked("↺ Steps 3 to 4"), [false, false, false, true, true]);
    assert_eq!(marked("✗ it arrives"), [false, false, false, false, true]);
}
