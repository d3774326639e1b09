use super::*;
use lockstep_lang::gallery;
use lockstep_view::page::dialogs::{Dialog, Prompting};
use lockstep_view::page::guide::Guiding;

fn on_a_slow_line(fragment: &str) -> Window {
    let profile = Profile::default();
    profile.is_slow.set(true);
    profile.open(fragment)
}

fn text_of(name: &str) -> &'static str {
    gallery::find(name).unwrap().text
}

#[test]
fn the_first_screen_fetches_no_example() {
    let page = on_a_slow_line("");
    assert_eq!(page.editor, text_of("lost-update"));
    assert!(!page.others.contains(&Effect::FetchExamples));
}

#[test]
fn what_needs_the_examples_is_done_once_they_have_come() {
    let mut page = on_a_slow_line("example=raft");
    assert!(page.is_starting());
    assert_eq!(page.send_examples().editor, text_of("raft"));
    assert!(!page.is_starting());

    let mut page = on_a_slow_line("");
    page.act(Guiding::StartTour).act(Prompting::Gallery).send_examples();
    assert!(matches!(page.dialog.as_deref(), Some(Dialog::Gallery)));
    assert_eq!(page.editor, text_of("lost-update"), "only the last wish counts");
}

#[test]
fn an_example_that_comes_late_replaces_no_document_that_was_opened_meanwhile() {
    let mut page = on_a_slow_line("");
    page.act(Filing::Visit("example=raft".into())).act(Filing::Visit(fragment_of(P)));
    assert_eq!(page.send_examples().editor, P);
}

#[test]
fn examples_that_do_not_come_are_told_of_and_asked_for_again() {
    for answer in [None, Some("<h1>Not found</h1>".into())] {
        let mut page = on_a_slow_line("example=raft");
        page.others.clear();
        assert!(page.act(Action::ExamplesFetched(answer)).told().contains("could not be fetched"));
        assert_eq!(page.editor, text_of("lost-update"));
        assert_eq!(page.act(Filing::Visit("example=raft".into())).send_examples().editor, text_of("raft"));
    }
}
