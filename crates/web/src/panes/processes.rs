//! The left view: a card for each member, with all that it can know and all that it can be made to do.

use crate::app::{App, flip};
use crate::dialogs::Dialog;
use crate::widgets::{
    Icon, button, change, checkbox, flag, hint, icon_button, icon_toggle, label, of_node, scroller, tag, text, tint,
};
use lockstep_engine::{Pace, Value};
use lockstep_lang::read_value;
use lockstep_view::Pick;
use lockstep_view::cards::{Alarm, Card, Inbox, Named, Script};
use yew::prelude::*;

/// A card with no more rows of a sort than this shows them all, so that nothing moves under the pointer.
const FEW_ROWS: usize = 4;
const MAX_ROWS: usize = 60;
const NEXT_ITEMS: usize = 4;

pub fn view(app: &App) -> Html {
    let compose = checkbox(
        "Compose",
        Some("Inputs and timers wait for Tick or Stutter, so that one step can have several"),
        app.controls.is_composing,
        app.on(|app| {
            (app.controls.is_composing, app.controls.picks) = (!app.controls.is_composing, Default::default())
        }),
    );
    let graph = app.graph();
    let cards = app.seen.cards.iter().map(|(member, card)| {
        Member { app, member: *member, card, pick: app.controls.picks.get(*member).cloned().unwrap_or_default() }.view()
    });
    let hidden =
        graph.locations.iter().enumerate().filter(|(index, location)| app.shown_members(*index).len() < location.size);
    let more = hidden.map(|(_, location)| {
        button(
            "link",
            &format!("Show all {} of {}", location.size, location.name),
            app.on_unfold(format!("members/{}", location.name)),
        )
    });
    let body = if graph.members.is_empty() {
        hint("Each process and each member of a cluster gets a card here.")
    } else {
        cards.chain(more).collect()
    };
    html! {
        <section class={classes!("pane", "processes", app.session.is_stale().then_some("stale"))} aria-label="Processes">
            { tag("div", "pane-head", [text("h2", "", "Processes"), text("span", "aside", "each on its own"), compose]) }
            { scroller("cards", "The members' cards", body) }
        </section>
    }
}

struct Member<'a> {
    app: &'a App,
    member: usize,
    card: &'a Card,
    pick: Pick,
}

fn line(node: usize, sort: &str, name: &str, content: Html, tool: Option<Html>) -> Html {
    let parts = [text("span", "sort", sort), label("span", "name", name), tag("span", "content", [content])];
    of_node("div", "line", node, parts.into_iter().chain(tool))
}

impl Member<'_> {
    fn view(&self) -> Html {
        let Self { app, member, card, .. } = *self;
        let (key, name) = (format!("card/{}", card.member), card.member.clone());
        let (is_whole, few) = (app.is_unfolded(&key), if app.paper.is_embedded { 1 } else { FEW_ROWS });
        let is_busy = |queue: &Inbox| queue.count > 0 || !queue.took.is_empty() || self.is_held(queue);
        let queues: Vec<_> = card
            .inbox
            .iter()
            .enumerate()
            .filter(|(_, queue)| is_whole || card.inbox.len() <= few || is_busy(queue))
            .collect();
        let cells: Vec<_> =
            card.cells.iter().filter(|cell| is_whole || card.cells.len() <= few || cell.change.old.is_some()).collect();
        let most = if is_whole { 20 * MAX_ROWS } else { MAX_ROWS };
        let folded = card.inbox.len() + card.cells.len() - queues.len().min(most) - cells.len().min(most);
        let fold = (folded > 0 || is_whole).then(|| {
            button(
                "link",
                &if is_whole { "Show fewer".into() } else { format!("{folded} more: empty or unchanged") },
                app.on_unfold(key),
            )
        });
        let value = |sort: &str, named: &Named| line(named.node, sort, &named.name, change(&named.change), None);
        let sends = card.sends.chunk_by(|a, b| (a.node, &a.value) == (b.node, &b.value)).map(|copies| {
            let (sent, receivers) = (&copies[0], copies.iter().map(|copy| &*copy.to).collect::<Vec<_>>().join(", "));
            let content = [text("code", "chip sent", &sent.value), text("span", "aside", &format!("to {receivers}"))];
            line(sent.node, "sent", &sent.hop, Html::from_iter(content), None)
        });
        let more_sends = (card.send_count > card.sends.len())
            .then(|| hint(&format!("and {} more sent", card.send_count - card.sends.len())));
        let dropped = card
            .dropped
            .iter()
            .map(|item| text("p", "hint warning", &format!("Dropped {item}: its address is no member.")));
        let lines = (queues.iter().take(most).map(|(channel, queue)| self.queue(*channel, queue)))
            .chain(card.inputs.iter().enumerate().take(most).map(|(place, script)| self.input(place, script)))
            .chain(card.timers.iter().enumerate().take(most).map(|(place, timer)| self.timer(place, timer)))
            .chain(card.clock.map(|clock| self.clock(clock)))
            .chain(cells.iter().take(most).map(|cell| value("cell", cell)))
            .chain(sends.chain(more_sends).chain(dropped))
            .chain(card.outputs.iter().take(most).map(|output| value("output", output)))
            .chain(fold);

        let is_paused = app.controls.restrictions.paused.contains(&name);
        let is_next = self.is_suggested()
            && (card.inbox.iter().any(|queue| queue.count > 0) || card.inputs.iter().all(|input| input.count == 0));
        let class = classes!(
            "card",
            tint(app.graph().members[member].location),
            (card.pace != "idle").then_some("ran"),
            is_paused.then_some("paused")
        );
        html! {
            <div {class} role="group" aria-label={name.to_string()} id={format!("card-{member}")}>
                <div class="card-head">
                    { text("h3", "", &name) }
                    { text("span", "aside", &match card.pace { "idle" if is_paused => "paused".into(), "idle" => String::new(), pace => format!("{pace}ed") }) }
                    { icon_toggle(Icon::PAUSE, "Pause: Play and random steps leave it alone", Some(is_paused), app.on(move |app| flip(&mut app.controls.restrictions.paused, name.clone()))) }
                    <button type="button" title="Takes the chosen messages, and leaves its tick blocks alone" onclick={app.on(move |app| app.run_member(member, Pace::Stutter))}>{ "Stutter" }</button>
                    <button type="button" id={format!("tick-{member}")} class={classes!("tick", is_next.then_some("suggested"))}
                        title="Takes the chosen messages, and runs its tick blocks" onclick={app.on(move |app| app.run_member(member, Pace::Tick))}>{ "Tick" }</button>
                </div>
                { tag("div", "lines", lines) }
            </div>
        }
    }

    fn is_suggested(&self) -> bool {
        self.app.seen.suggested == Some(self.member) && self.app.session.at() == self.app.session.length()
    }

    fn is_held(&self, queue: &Inbox) -> bool {
        let held = &self.app.controls.restrictions.held;
        !held.is_empty() && held.contains(&(self.card.member.clone(), queue.name.clone()))
    }

    fn queue(&self, channel: usize, queue: &Inbox) -> Html {
        let Self { app, member, .. } = *self;
        let taken = self.pick.taken(app.world(), &app.controls.restrictions, member, channel);
        let (messages, sender) =
            (app.session.timeline.trace.on_channel(member, channel), app.graph().sender_on(member, channel));
        let took =
            queue.took.iter().map(|value| tag("span", "chip took", [Html::from("took "), text("code", "", value)]));
        let waiting = queue.waiting.iter().enumerate().map(|(index, value)| {
            let count = if taken == index + 1 { index } else { index + 1 };
            let is_new = index + queue.arrived >= queue.count;
            html! {
                <button type="button" class={classes!("chip", "message", tint(app.graph().members[sender].location))} aria-pressed={flag(index < taken)}
                    aria-label={format!("Take {value} from {}", queue.name)} title="Click to take up to here, or again to leave it waiting"
                    data-message={messages.get(queue.delivered + index).map(usize::to_string)} data-from={is_new.then(|| sender.to_string())}
                    onclick={app.on(move |app| _ = app.controls.pick(member).takes.insert(channel, count))}>{ value }</button>
            }
        });
        let more = (queue.count > queue.waiting.len())
            .then(|| text("span", "aside", &format!("+{}", queue.count - queue.waiting.len())));
        let empty = (queue.count == 0 && queue.took.is_empty()).then(|| text("span", "aside", "empty"));
        let held = (self.card.member.clone(), queue.name.clone());
        let hold = icon_toggle(
            Icon::HOLD,
            &format!("Hold {}", queue.name),
            Some(self.is_held(queue)),
            app.on(move |app| flip(&mut app.controls.restrictions.held, held.clone())),
        );
        line(queue.node, "queue", &queue.name, took.chain(waiting).chain(more).chain(empty).collect(), Some(hold))
    }

    fn input(&self, place: usize, script: &Script) -> Html {
        let Self { app, member, .. } = *self;
        let (input, in_tick) =
            (app.graph().program_of(member).inputs[place], app.graph().nodes[script.node].kind.in_tick);
        let staged = self.pick.feeds.get(&input).copied().unwrap_or(0);
        let shown = &script.next[..script.next.len().min(if in_tick { 1 } else { NEXT_ITEMS })];
        let is_first = self.is_suggested()
            && self.card.inputs[..place].iter().all(|earlier| earlier.count == 0)
            && self.card.inbox.iter().all(|queue| queue.count == 0);
        let items = shown.iter().enumerate().map(|(index, value)| {
            let count = if staged == index + 1 { index } else { index + 1 };
            let label = if index == 0 { format!("Feed {value} to {}", script.name) } else { format!("Feed {} items to {}, up to {value}", index + 1, script.name) };
            html! {
                <button type="button" class={classes!("chip", "feed", (is_first && index == 0).then_some("suggested"))} aria-label={label.clone()} title={label}
                    aria-pressed={app.controls.is_composing.then(|| flag(index < staged))}
                    onclick={app.on(move |app| app.stage(member, &|pick| _ = pick.feeds.insert(input, count)))}>
                    { if index == 0 { format!("Feed {value}") } else { value.clone() } }
                </button>
            }
        });
        let rest = match script.count - shown.len() {
            _ if script.count == 0 => Some("used up".into()),
            0 => None,
            more => Some(format!("+{more}")),
        };
        let typed = self
            .pick
            .values
            .iter()
            .filter(|typed| typed.0 == input)
            .map(|typed| text("code", "chip sent", &typed.1.brief(60)));
        let label = format!("Type a value for {}", script.name);
        let title = label.clone();
        let own = icon_button(
            Icon::EDIT,
            &label,
            app.on(move |app| {
                app.dialog = Some(Dialog::ask(&title, "Feed", &[("Value", "")], move |app, typed| {
                    let value = read_value(&typed[0])?;
                    app.stage(member, &|pick| pick.values.push((input, value.clone())));
                    Ok(())
                }))
            }),
        );
        line(
            script.node,
            "input",
            &script.name,
            items.chain(rest.map(|rest: String| text("span", "aside", &rest))).chain(typed).collect(),
            Some(own),
        )
    }

    fn timer(&self, place: usize, alarm: &Alarm) -> Html {
        let Self { app, member, .. } = *self;
        let timer = app.graph().program_of(member).timers[place];
        let fire = html! {
            <button type="button" class="chip feed" aria-label={format!("Fire {}", alarm.name)}
                aria-pressed={app.controls.is_composing.then(|| flag(self.pick.pulses.contains(&timer)))}
                onclick={app.on(move |app| app.stage(member, &|pick| flip(&mut pick.pulses, timer)))}>{ "Fire" }</button>
        };
        line(
            alarm.node,
            "timer",
            &alarm.name,
            Html::from_iter([fire, text("span", "aside", &format!("{} of {} fired", alarm.fired, alarm.budget))]),
            None,
        )
    }

    fn clock(&self, clock: i64) -> Html {
        let Self { app, member, .. } = *self;
        let set = icon_button(
            Icon::EDIT,
            "Set the clock",
            app.on(move |app| {
                app.dialog =
                    Some(Dialog::ask("Set the clock", "Set", &[("Time", &clock.to_string())], move |app, typed| {
                        let Value::Int(time) = read_value(&typed[0])? else {
                            return Err("a time is a whole number".into());
                        };
                        app.stage(member, &|pick| pick.clock = Some(time));
                        Ok(())
                    }))
            }),
        );
        let shown = self.pick.clock.map_or(clock.to_string(), |next| format!("{clock}, next {next}"));
        tag(
            "div",
            "line",
            [
                text("span", "sort", "clock"),
                text("span", "name", "time"),
                tag("span", "content", [text("code", "", &shown)]),
                set,
            ],
        )
    }
}
