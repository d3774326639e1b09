//! The Cost tab: a profile by node, the copy probes, and how the cost grows.

use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{button, choice, circle, hint, of_node, path, prose, row, svg_text, table, tag, text, words};
use lockstep_engine::{NodeId, Value};
use lockstep_explore::profile::{NodeCost, Probe, Profile, doubling_exponent};
use lockstep_lang::{Document, line_and_column};
use lockstep_value::{abridged, plural};
use lockstep_view::jobs::{Job, Request, Response};
use std::rc::Rc;
use yew::prelude::*;

const RANDOM_STEPS: usize = 1_000;
const MAX_ROWS: usize = 150;

#[derive(Clone)]
struct Measured {
    document: Rc<Document>,
    profile: Profile,
    against: String,
    points: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct State {
    /// By default a run is profiled if there is one.
    is_random: Option<bool>,
    scale: Option<String>,
    /// Which column is the heat on the canvas.
    heat: usize,
    asked: Option<(Rc<Document>, Request)>,
    errand: Option<Errand>,
    measured: Option<Result<Measured, String>>,
    baseline: Option<Measured>,
}

const HEATS: [&str; 5] = ["operations", "evaluations", "items", "time", "cell size"];

impl State {
    pub fn fresh(&mut self) -> Self {
        Self { baseline: self.baseline.take(), ..Self::default() }
    }

    fn warmth(&self, cost: &NodeCost) -> f64 {
        [cost.operations as f64, cost.evaluations as f64, cost.items as f64, cost.seconds, cost.cell_size as f64]
            [self.heat]
    }

    /// For each node of a document, from 0 to 1.
    pub fn heat(&self, document: &Rc<Document>) -> Option<Vec<f64>> {
        let nodes = &self
            .measured
            .as_ref()?
            .as_ref()
            .ok()
            .filter(|measured| Rc::ptr_eq(&measured.document, document))?
            .profile
            .nodes;
        let most = nodes.iter().map(|cost| self.warmth(cost)).fold(f64::MIN_POSITIVE, f64::max);
        Some(nodes.iter().map(|cost| self.warmth(cost) / most).collect())
    }
}

impl App {
    fn profiles_random_steps(&self) -> bool {
        let cost = &self.panes.cost;
        cost.scale.is_some() || cost.is_random.unwrap_or(self.session.length() == 0)
    }

    pub(super) fn refresh_cost(&mut self) {
        let (is_random, document) = (self.profiles_random_steps(), &self.session.document);
        let cost = &mut self.panes.cost;
        let scale =
            document.params.iter().find(|param| Some(&*param.name) == cost.scale.as_deref()).and_then(|param| {
                let Value::Int(now) = param.value else { return None };
                let first = (now as usize / 4).clamp(1, 1 << 20);
                Some((param.name.to_string(), [1, 2, 4, 8].map(|factor| first * factor).into()))
            });
        let steps = if scale.is_some() { 20 * RANDOM_STEPS } else { RANDOM_STEPS };
        let request = Request::new(
            &self.session,
            if is_random { 0 } else { usize::MAX },
            Job::Profile { random: is_random.then_some(steps), scale },
        );
        if self.session.is_replaying()
            || cost.asked.as_ref().is_some_and(|asked| Rc::ptr_eq(&asked.0, document) && asked.1 == request)
        {
            return;
        }
        cost.errand = Some(Errand::start(&self.post, &request, |app, reply| {
            let cost = &mut app.panes.cost;
            let against = cost.scale.clone().unwrap_or("steps".into());
            cost.measured = match (reply, &cost.asked) {
                (Response::Profiled(profile, points), Some((document, _))) => {
                    Some(Ok(Measured { document: document.clone(), profile, against, points }))
                }
                (Response::Failed(why), _) => Some(Err(why)),
                _ => None,
            };
            cost.errand = None;
        }));
        cost.asked = Some((document.clone(), request));
    }
}

pub fn view(app: &App) -> Html {
    let cost = &app.panes.cost;
    let numbers = app.document().params.iter().filter(|param| matches!(param.value, Value::Int(_))).take(100);
    let axes: Vec<_> = ["run length".into()].into_iter().chain(numbers.map(|param| param.name.to_string())).collect();
    let axis = axes.iter().position(|name| Some(name) == cost.scale.as_ref()).unwrap_or(0);
    let pin = if cost.baseline.is_some() { "Unpin the baseline" } else { "Pin as the baseline" };
    let controls = row([
        choice(
            "Profile",
            "",
            words(&["this run", "random steps"]),
            app.profiles_random_steps().into(),
            app.with(|app, index| {
                let cost = &mut app.panes.cost;
                (cost.is_random, cost.scale) = (Some(index == 1), None);
            }),
        ),
        choice(
            "Plot against",
            "",
            axes.clone(),
            axis,
            app.with(move |app, index: usize| app.panes.cost.scale = (index > 0).then(|| axes[index].clone())),
        ),
        choice("Heat on the graph", "", words(&HEATS), cost.heat, app.with(|app, index| app.panes.cost.heat = index)),
        button(
            "",
            pin,
            app.on(|app| {
                let cost = &mut app.panes.cost;
                cost.baseline = cost.measured.clone().and_then(Result::ok).filter(|_| cost.baseline.is_none());
            }),
        ),
        text("span", "aside", if cost.errand.is_some() { "Measuring…" } else { "" }),
    ]);
    let body = match &cost.measured {
        None => Html::default(),
        Some(Err(why)) => tag("p", "hint warning", [prose(&format!("The profile stopped at {why}."))]),
        Some(Ok(measured)) => tag(
            "div",
            "columns",
            [tag("div", "", [probes(app, measured), nodes(cost, measured)]), plot(measured, cost.baseline.as_ref())],
        ),
    };
    tag("div", "panel", [controls, body])
}

fn number(value: usize) -> Html {
    text("td", "figure", &value.to_string())
}

fn nodes(state: &State, measured: &Measured) -> Html {
    let (costs, nodes) = (&measured.profile.nodes, &measured.document.graph.nodes);
    let mut hottest: Vec<(u64, NodeId)> = costs.iter().map(|cost| !state.warmth(cost).to_bits()).zip(0..).collect();
    lockstep_value::sort_by_key(&mut hottest, |rank| rank.0);
    let earlier = |id: NodeId| {
        let baseline = state.baseline.as_ref()?;
        Some(
            baseline.profile.nodes
                [baseline.document.graph.nodes.iter().position(|node| node.label == nodes[id].label)?]
            .operations,
        )
    };
    let line = |(_, id): &(u64, NodeId)| {
        let cost = &costs[*id];
        let was =
            earlier(*id).filter(|was| *was != cost.operations).map_or(String::new(), |was| format!(" (was {was})"));
        let figures = [
            format!("{}{was}", cost.operations),
            cost.evaluations.to_string(),
            cost.unshared(),
            cost.items.to_string(),
            ((cost.seconds * 1e6) as u64).to_string(),
            cost.cell_size.to_string(),
        ];
        of_node(
            "tr",
            "",
            *id,
            [text("th", "", &nodes[*id].label)].into_iter().chain(figures.map(|figure| text("td", "figure", &figure))),
        )
    };
    let growing = (0..costs.len()).filter(|id| costs[*id].keeps_growing).take(8).map(|id| {
        of_node(
            "p",
            "hint warning",
            id,
            [prose(&format!("The cell of `{}` grew throughout the run, and may have no bound.", nodes[id].label))],
        )
    });
    let headings = ["Node", "Operations", "Evaluations", "Without sharing", "Items", "µs", "Cell size"];
    growing.chain([table(&headings, hottest.iter().take(MAX_ROWS).map(line).collect())]).collect()
}

fn probes(app: &App, measured: &Measured) -> Html {
    let (source, all) = (&measured.document.text, &measured.profile.probes);
    let line = |probe: &Probe| {
        let (span, (line, _)) = (probe.span, line_and_column(source, probe.span.start as usize));
        let code = abridged(&source.get(span.range()).and_then(|code| code.lines().next()).unwrap_or_default(), 40);
        let place =
            tag("th", "", [button("link code", &format!("{line}: {code}"), app.on(move |app| app.reveal(span)))]);
        let cells = [
            place,
            number(probe.in_place),
            number(probe.copies),
            number(probe.elements_copied),
            tag("td", "", [prose(&probe.holders.join("; "))]),
        ];
        of_node("tr", if probe.copies > 0 { "mismatch" } else { "" }, probe.node, cells)
    };
    let copying_first = all.iter().filter(|probe| probe.copies > 0).chain(all.iter().filter(|probe| probe.copies == 0));
    let headings = ["Update", "In place", "Copied", "Elements copied", "Who held the other reference"];
    if all.is_empty() { Html::default() } else { table(&headings, copying_first.take(MAX_ROWS).map(line).collect()) }
}

fn plot(measured: &Measured, baseline: Option<&Measured>) -> Html {
    const WIDTH: i32 = 300;
    const HEIGHT: i32 = 130;
    let baseline = baseline.filter(|baseline| baseline.against == measured.against);
    let all = || measured.points.iter().chain(baseline.iter().flat_map(|baseline| &baseline.points));
    let (widest, highest) = all().fold((1, 1), |most, point| (point.0.max(most.0), point.1.max(most.1)));
    let spot = |(size, cost): &(usize, usize)| {
        (
            10 + (*size as f64 / widest as f64 * f64::from(WIDTH)) as i32,
            20 + HEIGHT - (*cost as f64 / highest as f64 * f64::from(HEIGHT)) as i32,
        )
    };
    let curve = |class: &'static str, of: &Measured| {
        let points: Vec<_> = of.points.iter().map(spot).map(|(x, y)| format!("{x} {y}")).collect();
        let line = (!points.is_empty()).then(|| path("", format!("M{}", points.join("L"))));
        tag("g", class, line.into_iter().chain(of.points.iter().map(spot).map(|(x, y)| circle("", x, y, 3))))
    };
    let summary = |of: &Measured| {
        let growth = doubling_exponent(&of.points).map_or(String::new(), |exponent| {
            let hundredths = (exponent * 100.0).round() as i64;
            format!(
                ", doubling exponent {}{}.{:02}",
                if hundredths < 0 { "-" } else { "" },
                hundredths.abs() / 100,
                hundredths.abs() % 100
            )
        });
        format!("{} cost {}{growth}.", plural(of.profile.steps, "step"), of.profile.cost())
    };
    let picture = html! {
        <svg viewBox="0 0 320 170" role="img" aria-label={format!("Cost against {}", measured.against)}>
            { path("axis", format!("M10 20V{}h{WIDTH}", HEIGHT + 20)) }
            { svg_text("", 10, 12, &format!("cost, up to {highest}")) }{ svg_text("end", WIDTH + 10, HEIGHT + 35, &format!("{}, up to {widest}", measured.against)) }
            { baseline.map(|baseline| curve("baseline", baseline)) }{ curve("curve", measured) }
        </svg>
    };
    let pinned = baseline.map(|baseline| hint(&format!("Baseline, dashed: {}", summary(baseline))));
    let legend = hint("Cost is operations plus elements copied. An exponent of 1 is linear, and 2 quadratic.");
    tag(
        "figure",
        "plot",
        [picture, tag("figcaption", "", [text("p", "", &summary(measured))].into_iter().chain(pinned).chain([legend]))],
    )
}
