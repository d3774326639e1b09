//! Users' text stays text in a terminal.

use crate::lockstep;

const HOSTILE: &str = r"one\ntwo\u{202e}\u{1b}[2J";

#[test]
fn a_name_cannot_break_a_line_or_turn_it_round() {
    let text = format!(
        "title \"{HOSTILE}\"\nprocess p\ninput xs at p = [\"{HOSTILE}\"]\noutput o = xs\n\
         always \"{HOSTILE}\" = o == []\nbound \"{HOSTILE}\" = o.len() < 2 && 1 / o.len() < 2\n\
         eventually \"{HOSTILE}!\" = 1 / o.len() == 2\nrun \"{HOSTILE}\" {{ p tick: feed xs }}"
    );
    for words in ["check -", "check - --try-faults", "run -", "outcomes - o", "simulate - --runs 3", "run - --run none"]
    {
        let ran = lockstep(&words.split(' ').collect::<Vec<_>>(), &*text);
        let shown = ran.out + &ran.err;
        assert!(shown.contains(r"one\ntwo\u{202e}"), "{words}: {shown}");
        assert!(!shown.contains(['\u{202e}', '\u{1b}']) && !shown.contains("one\n"), "{words}: {shown}");
    }
}

#[test]
fn a_printed_value_reads_back() {
    let letters = ('\0'..='\u{a0}').chain(['\u{202e}', '\u{2028}', '\u{feff}', 'é', '😀']);
    let value = lockstep_value::Value::Str(letters.collect::<String>().into());
    let printed = value.to_string();
    assert!(!printed.contains(lockstep_value::disturbs_text), "{printed}");
    assert_eq!(lockstep_lang::read_value(&printed), Ok(value));
}
