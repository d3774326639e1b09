//! How to use the page, and every operator with an example.

use crate::app::App;
use crate::widgets::{button, prose, tag, text};
use lockstep_lang::{Link, OPERATORS, Operator, library};
use yew::prelude::*;

const TOPICS: [(&str, &[&str]); 4] = [
    (
        "Stepping",
        &[
            "Tick runs a member: it takes messages and runs its tick blocks. Stutter takes messages and leaves the tick blocks alone. Formally, these are its pace.",
            "All waiting messages are taken unless you choose. Click one to take up to there. Formally, you set the channel's cursor.",
            "Click an input's item to feed it, or Fire for a timer. With Compose on, they wait for Tick or Stutter.",
            "Pause a member for a crash, or hold a queue for a partition. Play and random steps leave both alone.",
        ],
    ),
    (
        "The graph",
        &[
            "Dashed lines are network hops. Thick lines and square boxes are in a tick. ↺ is a knot: a wire used above its `let`. ◆ is an output.",
            "Drag from the dot under a box: nearby for an operator, into another location for a hop, or onto a box to connect. Click a line to insert into it.",
            "On a box, `Enter` adds an operator, `Space` edits it, `Delete` removes it, and arrows move on. Double-click a call to unfold it.",
            "Drag or scroll to pan. Pinch, or scroll with `Ctrl`, to zoom.",
        ],
    ),
    (
        "The two views",
        &[
            "A card shows only what that process can know. The lock-step table is read from another evaluator, which runs all members at once.",
            "In the table a value after ▸ is what the wire carried in this step. The rest are cells, and for a hop its queues by sender.",
            "In the timeline ● is a tick, ○ a stutter and ◆ an output. A dashed arrow still waits. Click a step to see its causes, or drag it to move it.",
        ],
    ),
    (
        "The text",
        &[
            "`Ctrl+Space` offers completions, and `Tab` takes one. `F12` or `Ctrl`+click goes to a definition. `F8` goes to the next error. `Ctrl+/` comments a line out.",
            "`Ctrl+Z` undoes edits to the text and to the graph alike. `Ctrl+S` downloads the file.",
            "`always` must hold in every state, `finally` once the run has settled, and `sometimes` in some state. `deterministic x` says that `x` always ends the same.",
        ],
    ),
];

pub fn view(app: &App) -> Html {
    let topics = TOPICS.map(|(title, lines)| {
        tag("div", "box", [text("h3", "", title), tag("ul", "", lines.iter().map(|line| tag("li", "", [prose(line)])))])
    });
    let entry = |signature: &str, help: &str, more: Html| {
        tag("div", "operator", [text("code", "", signature), tag("span", "", [prose(help)]), more])
    };
    let operator = |operator: &'static Operator| {
        let open = app.on(move |app| {
            app.visit(&Link { text: operator.example(), step: Some(usize::MAX), ..Link::default() }.url(""))
        });
        entry(&operator.signature(), operator.help, button("link code", operator.usage(), open))
    };
    let groups = OPERATORS
        .chunk_by(|a, b| a.group == b.group)
        .flat_map(|group| [text("h3", "", group[0].group), group.iter().map(operator).collect()]);
    let graphs = library::entries()
        .map(|graph| entry(&format!("{}({})", graph.name, graph.parameters), graph.help, Html::default()));
    [
        tag("div", "boxes topics", topics),
        crate::widgets::hint("The operators follow. Click an example to open and run it."),
    ]
    .into_iter()
    .chain(groups)
    .chain([text("h3", "", "Graphs that every file can call"), graphs.collect()])
    .collect()
}
