//! Which variables can be read at the end of some tokens. It goes by tokens, as text that is being typed seldom parses.

use crate::parse::KEYWORDS;
use crate::token::{Lexeme, Token, is_name};

/// One level of brackets.
#[derive(Default)]
struct Level<'a> {
    /// Those of closures and arms, which end at the next comma.
    of_item: Vec<&'a str>,
    /// Those of `let`s, which end with the block.
    of_block: Vec<&'a str>,
    item_start: usize,
}

fn bound_by<'a>(pattern: &[Lexeme<'a>]) -> impl Iterator<Item = &'a str> {
    let is_field = |at: usize| pattern.get(at + 1).is_some_and(|next| next.text == ":");
    let before_guard = pattern.iter().take_while(|token| token.text != "if").enumerate();
    before_guard.filter(move |(at, token)| is_name(token.text) && !is_field(*at)).map(|(_, token)| token.text)
}

/// The innermost come first.
pub fn in_scope<'a>(tokens: &[Lexeme<'a>]) -> Vec<&'a str> {
    let (mut outer, mut level, mut at) = (Vec::new(), Level::default(), 0);
    let up_to = |from: usize, end: &str| from + tokens[from..].iter().take_while(|token| token.text != end).count();
    while let Some(token) = tokens.get(at) {
        at += 1;
        let starts_statement = outer.is_empty()
            && KEYWORDS.contains(&token.text)
            && tokens.get(at).is_some_and(|next| matches!(next.token, Token::Word | Token::Text));
        if starts_statement {
            level = Level::default();
        }
        match token.text {
            "(" | "[" | "{" => outer.push(std::mem::replace(&mut level, Level { item_start: at, ..Level::default() })),
            ")" | "]" | "}" => level = outer.pop().unwrap_or_default(),
            "," => (level.of_item, level.item_start) = (Vec::new(), at),
            "=>" => {
                level.of_item.extend(bound_by(&tokens[level.item_start..at]));
                level.item_start = at;
            }
            "|" => {
                let end = up_to(at, "|");
                level.of_item.extend(bound_by(&tokens[at..end]));
                at = end + 1;
            }
            "fn" | "let" if token.text == "fn" || !outer.is_empty() => {
                let end = up_to(at, "=");
                level.of_block.extend(bound_by(&tokens[at..end]).skip(usize::from(token.text == "fn")));
                at = end;
            }
            _ => {}
        }
    }
    let levels = outer.into_iter().chain([level]);
    let mut seen = foldhash::HashSet::default();
    let innermost_first = levels.flat_map(|level| level.of_block.into_iter().chain(level.of_item)).rev();
    innermost_first.filter(|name| seen.insert(*name)).collect()
}
