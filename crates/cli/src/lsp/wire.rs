//! Reads an editor's messages. The reader of `lsp-server` believes any length, and gives up at a lone surrogate.

use lockstep_lang::source::MAX_TEXT_BYTES;
use std::io::{self, BufRead, Read};

/// Room for a file that is far too long, so that it still gets its diagnostic.
const MAX_BYTES: u64 = 64 * MAX_TEXT_BYTES as u64;
const MAX_HEADER_BYTES: u64 = 4096;
const ESCAPE_LENGTH: usize = r"\uD800".len();

/// The JSON of the next message. There is none once the editor has gone.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let Some(length) = read_length(input)? else { return Ok(None) };
    if length > MAX_BYTES {
        return Err(io::Error::other(format!("a message of {length} bytes is past the limit of {MAX_BYTES}")));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    if (body.len() as u64) < length {
        return Err(io::Error::other(format!("a message ends after {} of its {length} bytes", body.len())));
    }
    Ok(Some(without_lone_surrogates(&String::from_utf8_lossy(&body))))
}

fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    for line in input.take(MAX_HEADER_BYTES).lines() {
        let line = line?;
        if line.is_empty() {
            return length.map(Some).ok_or_else(|| io::Error::other("a message has no `Content-Length`"));
        }
        let (name, value) = line.split_once(':').ok_or_else(|| io::Error::other("a header has no `:`"))?;
        if name.eq_ignore_ascii_case("Content-Length") {
            let not_a_length = |_| io::Error::other(format!("`{}` is no `Content-Length`", value.trim()));
            length = Some(value.trim().parse().map_err(not_a_length)?);
        }
    }
    Ok(None)
}

/// The UTF-16 unit of the `\u` escape that a text starts with.
fn escaped_unit(json: &str) -> Option<u16> {
    u16::from_str_radix(json.strip_prefix(r"\u")?.get(..4)?, 16).ok()
}

/// Each becomes U+FFFD, which is one unit too, so that every column stays.
fn without_lone_surrogates(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        let (before, escape) = rest.split_at(backslash);
        mended += before;
        let is_paired = || matches!(escaped_unit(&escape[ESCAPE_LENGTH..]), Some(0xdc00..=0xdfff));
        let kept = match escaped_unit(escape) {
            Some(0xd800..=0xdbff) if is_paired() => 2 * ESCAPE_LENGTH,
            Some(0xd800..=0xdfff) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &escape[ESCAPE_LENGTH..];
                continue;
            }
            _ if escape.starts_with(r"\\") => 2,
            _ => 1,
        };
        mended += &escape[..kept];
        rest = &escape[kept..];
    }
    mended + rest
}
