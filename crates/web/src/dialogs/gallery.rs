//! The examples, each with its picture and one sentence.

use crate::app::App;
use crate::widgets::{path, prose, rect, tag, text, tint};
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, EdgeStyle, Layout};
use lockstep_lang::compile;
use lockstep_lang::gallery::{EXAMPLES, Example};
use yew::prelude::*;

thread_local! {
    /// Compiled when the gallery is first opened.
    static TILES: Vec<Html> = EXAMPLES.iter().map(tile).collect();
}

fn tile(example: &Example) -> Html {
    let Ok(document) = compile(example.text, &[]) else { return Html::default() };
    let layout = Layout::new(&document, &|_| false);
    let lanes =
        layout.lanes.iter().enumerate().map(|(index, lane)| {
            tag("g", tint(index), [rect("ground", [lane.x, 24, lane.width, layout.height - 24], 16)])
        });
    let edges =
        layout.edges.iter().map(|edge| path(if edge.style == EdgeStyle::Hop { "hop" } else { "" }, edge.path.clone()));
    let blocks = layout.blocks.iter().map(|block| {
        tag(
            "g",
            tint(block.location),
            [rect(if block.is_output { "full" } else { "" }, [block.x, block.y, BLOCK_WIDTH, BLOCK_HEIGHT], 10)],
        )
    });
    html! {
        <>
            <svg viewBox={format!("0 24 {} {}", layout.width, layout.height - 24)} aria-hidden="true">{ for lanes.chain(edges).chain(blocks) }</svg>
            { text("strong", "", document.title.as_deref().unwrap_or(example.name)) }
            { tag("span", "aside", [prose(document.summary.as_deref().unwrap_or_default())]) }
            { document.challenge.as_ref().map(|_| text("span", "count", "Challenge")) }
        </>
    }
}

pub fn view(app: &App) -> Html {
    let tiles: Vec<_> = TILES.with(|tiles| EXAMPLES.iter().zip(tiles.clone()).collect());
    let shelf = |shelf: &[(&'static Example, Html)]| {
        let buttons = shelf.iter().map(|(example, tile)| {
            let name = example.name;
            html! { <button type="button" class="tile" data-example={name} onclick={app.on(move |app| app.visit_example(name))}>{ tile.clone() }</button> }
        });
        Html::from_iter([text("h3", "", shelf[0].0.shelf), tag("div", "tiles", buttons)])
    };
    tiles.chunk_by(|a, b| a.0.shelf == b.0.shelf).map(shelf).collect()
}
