//! The three arrangements, and what their panes are given to draw.

use super::*;
use lockstep_page::guide::Guiding;
use lockstep_page::screen::table::{ALL_NODES_KEY, Entry, Line, Row, Table};
use lockstep_page::screen::trees::Tree;
use lockstep_page::tools::search::Finding;

pub fn on_a_laptop(mut page: Window) -> Window {
    page.act(Arranging::FitStage(720, 316)).act(Arranging::FitSteps(12));
    page
}

fn table(page: &Window) -> &Table {
    page.screen.table.get().expect("the table is in sight")
}

fn row<'a>(page: &'a Window, name: &str) -> &'a Row {
    table(page).sections.iter().flat_map(|section| &section.rows).find(|row| &*row.name == name).expect("it has a row")
}

fn values(entry: &Entry) -> Vec<&Tree> {
    let trees = entry.lines.iter().map(|line| match line {
        Line::Value(tree) => tree,
        Line::Message(message) => panic!("{message:?} is no value"),
    });
    trees.collect()
}

#[test]
fn what_a_step_leaves_alone_is_the_same_value_as_before() {
    let mut page = on_a_laptop(with_text("cluster c = 5\nprocess idle\ninput xs at c = [1, 2]\noutput n = xs.count()"));
    page.feed("c[1]", "xs");
    let stage = page.screen.stage.get().unwrap().clone();
    let (picture, before) = (page.canvas.picture.clone(), page.screen.table.get().unwrap().clone());
    page.feed("c[3]", "xs");

    let now = page.screen.stage.get().unwrap();
    let renewed: Vec<_> = (0..6).filter(|member| now.tiles[*member] != stage.tiles[*member]).collect();
    assert_eq!(renewed, [1, 3], "the one that ran before, and the one that has run now");
    assert!(now.seating == stage.seating && now.approaches == stage.approaches && page.canvas.picture == picture);
    assert!(table(&page).heading == before.heading && table(&page).sections[1] == before.sections[1]);
    let entries = row(&page, "n").entries.iter().zip(&before.sections[0].rows.last().unwrap().entries);
    assert_eq!(entries.map(|(now, before)| now == before).collect::<Vec<_>>(), [true, false, true, false, true]);

    assert!(page.append("\n// a comment").canvas.picture == picture);
}

#[test]
fn only_what_is_in_sight_is_worked_out() {
    let mut page = on_a_laptop(example("raft"));
    let mut made_after = |arranging: Arranging| {
        let screen = &page.act(arranging).act(Stepping::Random).screen;
        let panes = [
            ("stage", screen.stage.get().is_some()),
            ("cards", screen.cards.get().is_some()),
            ("table", screen.table.get().is_some()),
            ("timeline", screen.timeline.get().is_some()),
            ("traffic", screen.traffic.get().is_some()),
        ];
        panes.into_iter().filter_map(|(name, is_made)| is_made.then_some(name)).collect::<Vec<_>>()
    };
    assert_eq!(made_after(Arranging::Show(Arrangement::Step)), ["stage", "table", "timeline", "traffic"]);
    assert_eq!(made_after(Arranging::Show(Arrangement::Build)), ["traffic"]);
    assert_eq!(made_after(Arranging::Tab(Tab::Search)), ["stage"]);
    assert_eq!(made_after(Arranging::Tab(Tab::Timeline)), ["stage", "timeline"]);
    assert_eq!(made_after(Arranging::List(true)), ["cards", "timeline"]);
    assert_eq!(made_after(Arranging::Tab(Tab::Cost)), ["traffic"]);
}

#[test]
fn what_the_user_does_leads_from_one_arrangement_to_the_next() {
    let mut page = Profile::default().open("new");
    assert_eq!(page.panes.arrangement, Arrangement::Build);
    assert_eq!(page.act(Filing::Visit("example=lost-update".into())).panes.arrangement, Arrangement::Step);
    assert_eq!(page.search(Searching::FindBugs).answer_jobs().panes.open_tab(), Some(Tab::Search));
    assert_eq!(page.search(Searching::Load(Finding::Property(0))).panes.arrangement, Arrangement::Step);
    assert_eq!(page.act(Arranging::Reveal(Default::default())).panes.arrangement, Arrangement::Build);
    page.act(Travel::Back).act(Stepping::Random).act(Travel::TogglePlay).act(Action::Undo);
    assert_eq!(page.panes.arrangement, Arrangement::Build, "the controls of time move no pane");
    assert_eq!(page.load("both read zero").panes.arrangement, Arrangement::Step);
    page.act(Arranging::Show(Arrangement::Check));
    assert_eq!(page.act(Guiding::StartChallenge).panes.arrangement, Arrangement::Step);
    assert_eq!(page.act(Guiding::OpenLesson(7)).panes.open_tab(), Some(Tab::Laws));
}

#[test]
fn a_loop_opens_where_it_has_its_full_height() {
    let mut page = with_text(&format!("{P}output n = xs.count()\neventually \"never\" = n == 3"));
    page.search(Searching::FindBugs).answer_jobs().search(Searching::Load(Finding::Property(0)));
    assert_eq!(page.panes.open_tab(), Some(Tab::Timeline));
    assert!(page.timeline().loop_start.is_some());
}

#[test]
fn a_reload_keeps_the_arrangement_and_a_link_opens_in_step() {
    let mut page = with_text(P);
    page.act(Arranging::Show(Arrangement::Build)).append("output o = xs");
    assert_eq!(page.reload().panes.arrangement, Arrangement::Build);
    assert_eq!(page.profile.open(&fragment_of(Q)).panes.arrangement, Arrangement::Step);
    assert_eq!(page.profile.open(&fragment_of("process p\nlet x = oops")).panes.arrangement, Arrangement::Build);
}

#[test]
fn the_table_keeps_the_value_of_a_singleton_output() {
    let mut page = with_text(&format!("{P}process q\noutput twice = xs.count().map(|n| 2 * n)"));
    let shown = |page: &Window| {
        let line = values(&row(page, "twice").entries[0])[0];
        (line.old.clone(), line.value.clone())
    };
    assert_eq!(shown(&page), (None, "0".into()));
    assert_eq!(shown(page.feed("p", "xs")), (Some("0".into()), "2".into()));
    assert_eq!(shown(page.tick("q")), (None, "2".into()));
}

#[test]
fn the_table_has_every_member_of_raft_with_a_line_for_each_field() {
    let mut page = example("raft");
    page.act(Stepping::Add("servers[1]".into(), Addition::Pulse("timeout".into())));
    let state = row(&page, "state");
    assert_eq!(state.entries.len(), 3);
    let changed = values(&state.entries[1]).into_iter().filter(|line| line.is_changed).map(|line| &*line.key);
    assert_eq!(changed.collect::<Vec<_>>(), ["role", "term", "voted"]);
    assert!(state.entries[0].lines.len() == 6 && values(&state.entries[0]).iter().all(|line| !line.is_changed));
}

#[test]
fn a_small_record_has_a_line_for_each_field_too() {
    let mut page = with_text(&format!("{P}output pair = xs.count().map(|n| {{same: 0, n}})"));
    let entry = &row(page.feed("p", "xs"), "pair").entries[0];
    let lines: Vec<_> = values(entry).into_iter().map(|line| (&*line.key, line.old.as_deref(), &*line.value)).collect();
    assert_eq!(lines, [("n", Some("0"), "1"), ("same", None, "0")]);
}

#[test]
fn a_state_that_is_an_output_stands_once_until_all_nodes_are_shown() {
    let mut page = with_text(&format!("{P}let sums = xs.scan(0, |n, x| (n + x, [-x]))\noutput sum = sums.state()"));
    let sums = row(page.feed("p", "xs"), "sums");
    assert_eq!(sums.state_in.as_deref(), Some("sum"));
    assert_eq!((sums.entries[0].lines.len(), sums.entries[0].wire.as_deref()), (0, Some("[-1]")));
    assert_eq!(values(&row(&page, "sum").entries[0])[0].value, "1");
    page.act(Arranging::Unfold(ALL_NODES_KEY.into()));
    assert_eq!(values(&row(&page, "sums").entries[0])[0].value, "1");
}

#[test]
fn a_durable_cell_has_one_row_whether_or_not_it_changes() {
    let mut page = with_text("process p\ninput xs at p = [1, 1]\nlet firsts = xs.unique().durable()");
    for _ in 0..2 {
        let rows = &table(page.feed("p", "xs")).sections[0].rows;
        let rows: Vec<_> = rows.iter().map(|row| (&*row.name, row.is_durable)).collect();
        assert_eq!(rows, [("xs", false), ("firsts", true)]);
    }
}

#[test]
fn a_short_queue_has_a_line_for_each_message_unless_a_fault_has_mixed_them() {
    let text = "cluster c = 2\nprocess sink\ninput xs at c = [1, 2]\nlet mail = xs.flat_map(|x| [x, -x]).send(sink)";
    let mut page = with_text(text);
    let lines = |page: &Window| {
        let words = row(page, "mail").entries[0].lines.iter().map(|line| match line {
            Line::Message(own) => format!("{}›{} {:?}", own.sender, own.value, own.standing),
            Line::Value(tree) => format!("{}: {:?} {}", tree.key, tree.old, tree.value),
        });
        words.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(lines(&page), ": None []");
    page.feed("c[1]", "xs");
    assert_eq!(lines(page.feed("c[0]", "xs")), "0›1 New, 0›-1 New, 1›1 Waiting, 1›-1 Waiting");
    let queue = |sender: usize| ("sink".into(), format!("mail[{sender}]"));
    page.act(Stepping::Deliver(queue(1), 1));
    assert_eq!(lines(&page), "0›1 Waiting, 0›-1 Waiting, 1›1 Taken, 1›-1 Waiting");
    assert_eq!(row(&page, "mail").entries[0].wire, None, "it would say the same again");
    page.act(Stepping::Strike(queue(0), 1, lockstep_engine::FaultKind::Lose));
    assert_eq!(lines(&page), "from 0: Some(\"[1, -1]\") [1], 1›-1 Waiting");
}

#[test]
fn the_member_that_ran_has_a_column_and_the_others_are_counted() {
    let mut page = with_text("cluster c = 30\ninput xs at c = [1]\noutput o = xs.map(|x| x).unique().map(|x| x)");
    let section = table(page.feed("c[20]", "xs")).sections[0].clone();
    assert!(section.columns.last().is_some_and(|column| &*column.member == "c[20]" && column.has_run));
    let (unlisted, key) = section.unlisted.clone().unwrap();
    assert_eq!((section.columns.len(), unlisted), (13, 17));
    assert_eq!(table(page.act(Arranging::Unfold(key))).sections[0].columns.len(), 30);
    assert_eq!(table(&page).folded, 1);
    assert_eq!(table(page.act(Arranging::Unfold(ALL_NODES_KEY.into()))).folded, 0);
}

#[test]
fn the_diagram_always_has_the_step_shown_and_seldom_moves() {
    let mut page = on_a_laptop(with_text(P));
    let mut starts = Vec::new();
    for step in 1..=60 {
        let steps = page.tick("p").timeline().steps.clone();
        assert!(steps.contains(&step) && steps.len() <= 12, "{steps:?}");
        starts.push(steps.start);
    }
    starts.dedup();
    assert_eq!(starts, [0, 8, 16, 24, 32, 40, 48, 56]);
    for step in (0..60).rev() {
        assert!(page.act(Travel::Back).timeline().steps.contains(&step));
    }
}

#[test]
fn a_window_of_steps_has_the_current_one_however_little_room_there_is() {
    let mut rng = fastrand::Rng::with_seed(7);
    for room in 1..6 {
        let mut window = lockstep_page::screen::window::Window::default();
        let mut count: usize = 1;
        for _ in 0..300 {
            count += rng.usize(..2);
            let at = (count - 1).saturating_sub(rng.usize(..8));
            let shown = window.follow(at, count, room);
            assert!(shown.contains(&at) && shown.len() <= room, "{shown:?} for {at} of {count}, with room for {room}");
        }
    }
}
