//! A long run is saved by what it gains, and nothing is lost by that.

use super::*;

const LENGTH: usize = 2_000;

/// It has been saved whole, and then with three more steps.
fn long_run() -> Window {
    let mut page = with_text(&format!("{P}run \"long\" {{\np stutter\n{}}}", "p tick\n".repeat(LENGTH - 1)));
    page.load("long").tick("p").save();
    page.feed("p", "xs").save().tick("p").save();
    page
}

fn stored(page: &Window, kind: &str) -> Option<String> {
    page.profile.read(&key(page, kind))
}

fn key(page: &Window, kind: &str) -> String {
    format!("lockstep/{kind}/{}", page.files.open.id.as_ref().unwrap().0)
}

/// As after a crash, in which the first tab had no time to save.
fn assert_reopens(page: &Window) {
    let other = page.profile.open(&page.address);
    assert_eq!((other.steps(), other.run.scene.at), (page.steps(), page.run.scene.at));
    assert_eq!((&other.editor, other.name()), (&page.editor, page.name()));
}

#[test]
fn a_step_in_a_long_run_writes_little_and_leaving_makes_the_document_whole() {
    let mut page = long_run();
    let whole = stored(&page, "doc");
    page.act(Stepping::Seed("4".into())).act(Stepping::Random).act(Travel::Back).save();
    assert_eq!(stored(&page, "doc"), whole);
    assert!(stored(&page, "sequel").unwrap().len() < 1_000);
    assert_reopens(&page);

    page.act(Filing::Leaving);
    assert_eq!(stored(&page, "sequel"), None);
    assert_eq!(page.steps().len(), LENGTH + 4);
    assert_reopens(&page);
}

#[test]
fn any_other_change_is_saved_whole() {
    let changes: [fn(&mut Window) -> &mut Window; 5] = [
        |page| page.append("\n// mine"),
        |page| page.act(Branching::DeleteStep(page.step_id(1))),
        |page| page.act(Travel::To(0)).feed("p", "xs"),
        |page| (0..4).fold(page, |page, _| page.act(Action::Undo)),
        |page| (0..500).fold(page, |page, _| page.tick("p")),
    ];
    for change in changes {
        let mut page = long_run();
        change(&mut page).save();
        assert_eq!(stored(&page, "sequel"), None);
        assert_reopens(&page);
    }
}

#[test]
fn a_step_that_is_taken_back_leaves_the_sequel() {
    let mut page = long_run();
    page.act(Action::Undo).save();
    assert!(stored(&page, "sequel").is_some());
    assert_reopens(&page);
}

#[test]
fn two_tabs_that_both_go_on_with_a_long_run_keep_both() {
    let mut one = long_run();
    let mut other = one.profile.open(&one.address);
    other.feed("p", "xs").save().feed("p", "xs").save();
    assert!(one.tick("p").save().told().contains("yours is now a copy"));
    assert_eq!(one.profile.documents(), 2);
    assert_reopens(&one);
    assert_reopens(&other);
}

#[test]
fn a_sequel_is_passed_over_once_an_earlier_release_has_written_the_document() {
    let page = long_run();
    let mut whole: serde_json::Value = serde_json::from_str(&stored(&page, "doc").unwrap()).unwrap();
    whole["saved_at"] = page.profile.now().into();
    page.profile.write(&key(&page, "doc"), &whole.to_string()).unwrap();
    assert_eq!(page.profile.open(&page.address).steps().len(), LENGTH);
}

#[test]
fn deleting_takes_the_sequel_along_and_undoing_that_brings_every_step_back() {
    let page = long_run();
    let id = page.files.open.id.clone().unwrap();
    let mut other = page.profile.open("new");
    other.act(Shelving::Delete(id.clone()));
    assert_eq!((stored(&page, "doc"), stored(&page, "sequel")), (None, None));
    other.act(Shelving::Undelete(id));
    assert_reopens(&page);
}

#[test]
fn a_sequel_that_has_no_room_is_not_taken_for_saved() {
    let mut page = long_run();
    page.profile.is_full.set(true);
    assert!(page.tick("p").save().files.has_unsaved_work());
    page.profile.is_full.set(false);
    assert!(!page.tick("p").save().files.has_unsaved_work());
    assert_reopens(&page);
}
