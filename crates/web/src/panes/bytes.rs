//! The Bytes tab: a channel's waiting messages as frames, and a read that may end at any byte.

use crate::app::App;
use crate::widgets::{button, choice, hint, marked, row, slider, table, tag, text};
use lockstep_engine::{Clause, Name, Pace, Step, Value};
use lockstep_net::{Frame, Inbound};
use lockstep_value::plural;
use web_sys::Element;
use yew::prelude::*;

const MAX_FRAMES: usize = 12;
const MAX_BYTES_SHOWN: usize = 96;
const MAX_CHANNELS: usize = 300;
/// The greeting is not shown, so any hash will do.
const HASH: [u8; 32] = [0; 32];

#[derive(Default)]
pub struct State {
    /// The receiver and the channel's name.
    channel: Option<(Name, String)>,
    /// The step that the two counts belong to, the bytes of a frame that were read and kept, and where the next read ends.
    read: (usize, usize, usize),
}

/// How many messages the real decoder gives for these bytes.
fn whole_frames(app: &App, receiver: usize, channel: usize, bytes: &[u8]) -> Result<usize, String> {
    let mut inbound = Inbound::new(&app.document().graph, HASH, receiver);
    inbound.read(&Frame::Hello { graph: HASH, member: app.graph().sender_on(receiver, channel) }.bytes()?)?;
    Ok(inbound.read(bytes)?.len())
}

pub fn view(app: &App) -> Html {
    let (graph, world, state) = (app.graph(), app.world(), &app.panes.bytes);
    let all = || {
        (0..graph.members.len())
            .flat_map(|member| (0..graph.program_of(member).channels.len()).map(move |channel| (member, channel)))
    };
    let waiting = |(member, channel): &(usize, usize)| world.processes[*member].inbox[*channel].pending.len();
    let key = |(member, channel): &(usize, usize)| {
        (graph.members[*member].name.clone(), graph.channel_name(*member, *channel))
    };
    let is_small = all().nth(MAX_CHANNELS).is_none();
    let channels: Vec<_> = all().filter(|channel| is_small || waiting(channel) > 0).take(MAX_CHANNELS).collect();
    let keys: Vec<_> = channels.iter().map(key).collect();
    let chosen = keys
        .iter()
        .position(|key| Some(key) == state.channel.as_ref())
        .or_else(|| channels.iter().position(|channel| waiting(channel) > 0))
        .unwrap_or(0);
    let Some(&(receiver, channel)) = channels.get(chosen) else {
        return tag(
            "div",
            "panel",
            [hint("There is no channel to show. A hop makes one for each sender and receiver.")],
        );
    };
    let options = keys
        .iter()
        .zip(&channels)
        .map(|((member, name), channel)| format!("{name} at {member}: {} waiting", waiting(channel)))
        .collect();
    let own_key = keys[chosen].clone();
    let chooser = choice(
        "Channel",
        "",
        options,
        chosen,
        app.with(move |app, index: usize| {
            app.panes.bytes = State { channel: Some(keys[index].clone()), ..State::default() }
        }),
    );
    let body = frames(app, receiver, channel, own_key).unwrap_or_else(|why| text("p", "hint warning", &why));
    tag("div", "panel", [row([chooser]), body])
}

fn frames(app: &App, receiver: usize, channel: usize, key: (Name, String)) -> Result<Html, String> {
    let (graph, at) = (app.graph(), app.session.at());
    let route = graph.program_of(receiver).channels[channel];
    let values: Vec<&Value> = app.world().processes[receiver].inbox[channel].pending.iter().take(MAX_FRAMES).collect();
    if values.is_empty() {
        return Ok(hint("Nothing waits on this channel. Let its sender run."));
    }
    let frames = values
        .iter()
        .map(|value| Frame::message(route.hop, route.sender, value).bytes())
        .collect::<Result<Vec<_>, _>>()?;
    let stream = frames.concat();
    let (kept, end) = Some(app.panes.bytes.read)
        .filter(|read| read.0 == at)
        .map_or((0, 0), |(_, kept, end)| (kept, end.min(stream.len())));
    let whole = whole_frames(app, receiver, channel, &stream[..end])?;
    let tail = end - frames[..whole].iter().map(|frame| frame.len()).sum::<usize>();

    let mut start = 0;
    let rows = frames.iter().zip(&values).enumerate().map(|(index, (frame, value))| {
        let first = start;
        start += frame.len();
        let bytes = frame.iter().zip(first..).take(MAX_BYTES_SHOWN).map(|(byte, place)| {
            let class = classes!("byte", (place - first < 5).then_some("head"), (place < end).then_some("read"));
            html! { <span {class} data-byte={(place + 1).to_string()}>{ format!("{byte:02x}") }</span> }
        });
        let rest = (frame.len() > MAX_BYTES_SHOWN).then(|| Html::from(format!("… {} in all", frame.len())));
        let fate = if index < whole {
            "whole"
        } else if first < end {
            "only a part"
        } else {
            ""
        };
        tag(
            "tr",
            "",
            [
                tag("td", "hex", bytes.chain(rest)),
                tag("td", "", [text("code", "", &value.brief(120))]),
                text("td", "", fate),
            ],
        )
    });
    let table = table(&["Length (4 bytes), version (1), then hop, sender and value", "Value", "Read"], rows.collect());
    let slide = move |app: &mut App, end: usize| app.panes.bytes.read = (at, kept, end.max(kept));
    let onclick = app.with(move |app, click: MouseEvent| {
        marked(click.target_dyn_into::<Element>().as_ref(), "data-byte").into_iter().for_each(|end| slide(app, end))
    });
    let take = (whole > 0).then(|| Clause::take(graph, receiver, channel, whole));
    let step = Step { clauses: take.into_iter().collect(), ..Step::bare(graph, receiver, Pace::Tick) };
    let deliver = button(
        "primary",
        &format!("Deliver {}", plural(end - kept.min(end), "byte")),
        app.on(move |app| {
            app.take(step.clone());
            app.panes.bytes = State { channel: Some(key.clone()), read: (app.session.at(), tail, tail) };
        }),
    );
    let outcome = format!(
        "That completes {}, and leaves a tail of {} for the next read.",
        plural(whole, "message"),
        plural(tail, "byte")
    );
    Ok(Html::from_iter([
        row([slider("Bytes read", end, stream.len(), app.with(slide)), deliver, text("span", "", &outcome)]),
        html! { <div {onclick}>{ table }</div> },
    ]))
}
