//! From the bytes of a file to the text that spans refer to.

pub const MAX_TEXT_BYTES: usize = 1 << 20;
pub const TOO_LONG: &str = "this text passes the limit of 1 MiB";

/// Drops a byte-order mark, and makes every line end in a line feed alone.
pub fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    // Line ends may make a file twice as long as its text.
    if bytes.len() > 2 * MAX_TEXT_BYTES {
        return Err(TOO_LONG.into());
    }
    let text = std::str::from_utf8(bytes).map(clean).map_err(|error| {
        let line = bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count() + 1;
        format!("this is not UTF-8 text: line {line} has a byte that UTF-8 does not allow. Save the file as UTF-8")
    })?;
    if text.len() > MAX_TEXT_BYTES { Err(TOO_LONG.into()) } else { Ok(text) }
}
