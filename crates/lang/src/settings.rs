//! Catches slips in the values that a user gives to parameters.

use crate::ast::Item;
use crate::{Diagnostic, compile};
use lockstep_value::{Name, Value};

/// Compares each setting with the value that the text gives. Values have no types, so another kind is only a warning,
/// unless it can hardly be meant: a bool for anything else or the reverse, or a word that has become a tag.
pub fn check_settings(text: &str, settings: &[(Name, Value)]) -> Vec<Diagnostic> {
    let Some(plain) = Some(text).filter(|_| !settings.is_empty()).and_then(|text| compile(text, &[]).ok()) else {
        return Vec::new();
    };
    let declared = plain.statements.iter().filter_map(|statement| match &statement.kind {
        Item::Constant { name, is_param: true, .. } => Some(name),
        _ => None,
    });
    let check = |name: &crate::ast::Ident| {
        let usual = &plain.params.iter().find(|param| param.name == name.name)?.value;
        let given = &settings.iter().rfind(|(set, _)| *set == name.name)?.1;
        let word = match given {
            Value::Tag(tag) if tag.arguments.is_empty() && given.as_option().is_err() => Some(&*tag.name),
            _ => None,
        };
        // A tag such as `None` often stands for "nothing yet".
        if given.kind() == usual.kind() || matches!(usual, Value::Tag(_)) {
            return None;
        }
        let message =
            format!("`{}` is {}, but it is set to {}: {}", name.name, usual.kind(), given.kind(), given.brief(60));
        let error = Diagnostic::error(name.span, &message);
        Some(match (usual, given, word) {
            (Value::Bool(_), ..) => error.help("write `true` or `false`"),
            (Value::Str(_), _, Some(word)) => error.help(format!("write a string in quotes, as \"{word}\"")),
            (_, Value::Bool(_), _) | (.., Some(_)) => error.help(format!("the text gives it {}", usual.brief(60))),
            _ => Diagnostic::warning(name.span, message),
        })
    };
    declared.filter_map(check).collect()
}
