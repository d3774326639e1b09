use lockstep_suite::fuzzing;
use std::path::Path;

fn files(path: &Path) -> Vec<Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read(path).unwrap()],
    }
}

#[test]
fn the_fuzzers_assertions_hold_on_their_seeds_and_findings() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for bytes in ["examples", "tests/cases", "tests/fixtures"].iter().flat_map(|folder| files(&root.join(folder))) {
        [fuzzing::parser, fuzzing::link, fuzzing::evaluator, fuzzing::frames].iter().for_each(|target| target(&bytes));
    }
}
