//! How the stage's tokens move.

use super::screen::on_a_laptop;
use super::*;
use lockstep_engine::FaultKind;
use lockstep_page::screen::stage::Course::{self, Comes, Goes, Shifts};

const PAIR: &str = "process a\nprocess b\ninput xs at a = [1]\nlet mail = xs.flat_map(|_| [7, 8]).send(b)";

/// Each with its value, and with the member in whose tile its far end lies.
fn flights(page: &Window) -> Vec<(&str, Course, Option<&str>)> {
    let stage = page.screen.stage.get().unwrap();
    let tile_at = |point| stage.tiles.iter().find(|tile| tile.frame.centre() == point).map(|tile| &*tile.name);
    stage.flights.iter().map(|flight| (&*flight.message.value, flight.course, tile_at(flight.far_end))).collect()
}

fn queue() -> lockstep_page::QueueName {
    ("b".into(), "mail".into())
}

#[test]
fn a_token_comes_from_its_sender_and_goes_to_its_receiver_and_back_again() {
    let mut page = on_a_laptop(with_text(PAIR));
    assert_eq!(flights(page.feed("a", "xs")), [("7", Comes, Some("a")), ("8", Comes, Some("a"))]);
    assert_eq!(flights(page.act(Stepping::Deliver(queue(), 1))), [("7", Goes, Some("b")), ("8", Shifts, None)]);
    assert_eq!(flights(page.act(Travel::Back)), [("7", Comes, Some("b")), ("8", Shifts, None)]);
    assert_eq!(flights(page.act(Travel::Back)), [("7", Goes, Some("a")), ("8", Goes, Some("a"))]);
    assert_eq!(flights(page.act(Travel::To(2))), []);
}

#[test]
fn a_lost_token_ends_where_it_stands() {
    let mut page = on_a_laptop(with_text(PAIR));
    page.feed("a", "xs").act(Stepping::Strike(queue(), 1, FaultKind::Lose));
    assert_eq!(flights(&page), [("8", Goes, None)]);
    let flight = &page.screen.stage.get().unwrap().flights[0];
    assert_eq!(flight.far_end, flight.message.token.frame.centre());
}

#[test]
fn flights_go_on_until_a_token_moves_again() {
    let mut page = on_a_laptop(with_text(PAIR));
    let started = page.feed("a", "xs").screen.stage.get().unwrap().flights.clone();
    page.act(Arranging::Select(Some("a".into())));
    assert!(page.screen.stage.get().unwrap().flights == started);
    assert_eq!(flights(page.act(Arranging::FitStage(400, 300))), []);
}
