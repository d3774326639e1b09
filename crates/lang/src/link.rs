//! Links: a whole text, and a moment in one of its runs, in a URL's fragment.

use crate::source::{self, MAX_TEXT_BYTES};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use miniz_oxide::inflate::TINFLStatus;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub const VERSION: u32 = 1;
/// Some chat programs and browsers cut longer links.
pub const COMFORTABLE_LENGTH: usize = 8_000;
/// No text within the limit packs into more, even if every byte of the link is then percent-encoded.
const MAX_LENGTH: usize = 8 * MAX_TEXT_BYTES;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Link {
    pub text: String,
    pub run: Option<String>,
    pub step: Option<usize>,
    pub is_embedded: bool,
}

const CUT_SHORT: &str = "this link was cut short. Ask for the whole link, or for the .flow file";
const DAMAGED: &str = "this link is damaged: its text cannot be unpacked. Ask for it again, or for the .flow file";
const TOO_LARGE: &str = "this link unpacks past the limit of 1 MiB of text";

impl Link {
    /// The link to the page at `base`, in place of any fragment that `base` has.
    pub fn url(&self, base: &str) -> String {
        let packed = BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(self.text.as_bytes(), 9));
        let mut url = format!("{}#v={VERSION}&doc={packed}", base.split('#').next().unwrap_or(base));
        url.extend(self.run.iter().map(|run| format!("&run={}", utf8_percent_encode(run, NON_ALPHANUMERIC))));
        url.extend(self.step.iter().map(|step| format!("&step={step}")));
        url + if self.is_embedded { "&embed=1" } else { "" }
    }

    /// Whether this is meant as a link, be it whole or not.
    pub fn looks_like(text: &str) -> bool {
        ["#v=", "doc=", "doc%3d", "#v%3d", "://"].iter().any(|sign| text.to_ascii_lowercase().contains(sign))
    }

    /// Reads a link or its fragment, also one that was wrapped, percent-encoded whole or followed by punctuation.
    pub fn parse(link: &str) -> Result<Self, String> {
        if link.len() > MAX_LENGTH {
            return Err(TOO_LARGE.into());
        }
        let mut link = link.split_whitespace().collect::<String>();
        for _ in 0..2 {
            if !link.contains("doc=") {
                link = percent_decode_str(&link).decode_utf8_lossy().into_owned();
            }
        }
        // A browser encodes the line breaks of a wrapped link. Elsewhere than in `doc` they may be part of a name.
        if link.split("doc=").nth(1).and_then(|rest| rest.split('&').next()).is_some_and(|doc| doc.contains("%0")) {
            link = link.replace("%0D", "").replace("%0A", "");
        }
        let fragment = link
            .rsplit_once('#')
            .or_else(|| link.split_once("%23"))
            .map_or(&*link, |(_, fragment)| fragment)
            .replace("&amp;", "&");
        let fragment = fragment.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}', '>', '"', '\'']);
        let field = |key: &str| {
            form_urlencoded::parse(fragment.as_bytes())
                .find(|(found, _)| found == key)
                .map(|(_, value)| value.into_owned())
        };
        let number = |key: &str| {
            field(key).and_then(|value| value.split(|next: char| !next.is_ascii_digit()).next()?.parse::<u64>().ok())
        };

        match number("v") {
            Some(version) if version > u64::from(VERSION) => {
                return Err(format!(
                    "this link is from a newer version of Lockstep: it has format {version}, and this one reads format {VERSION}"
                ));
            }
            None if field("doc").is_none() => {
                return Err("this is not a Lockstep link, or it was cut short: it has no `#v=1&doc=…`".into());
            }
            _ => {}
        }
        let text = unpack(&field("doc").ok_or(CUT_SHORT)?)?;
        let step = number("step").map(|step| usize::try_from(step).unwrap_or(usize::MAX));
        Ok(Self { text, run: field("run"), step, is_embedded: number("embed") == Some(1) })
    }
}

fn unpack(packed: &str) -> Result<String, String> {
    let letters = packed.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let mut letters: Vec<_> = letters.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).collect();
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(&letters).or_else(|_| {
        // A cut can leave a part of a byte at the end. The DEFLATE stream then shows that it is not whole.
        letters.truncate(letters.len() / 4 * 4);
        BASE64_URL_SAFE_NO_PAD.decode(&letters).map_err(|_| DAMAGED)
    })?;
    match miniz_oxide::inflate::decompress_to_vec_with_limit(&bytes, MAX_TEXT_BYTES + 1) {
        Ok(text) if text.len() <= MAX_TEXT_BYTES => source::decode(&text).map_err(|_| DAMAGED.into()),
        Err(error) if error.status == TINFLStatus::FailedCannotMakeProgress => Err(CUT_SHORT.into()),
        Err(error) if error.status != TINFLStatus::HasMoreOutput => Err(DAMAGED.into()),
        _ => Err(TOO_LARGE.into()),
    }
}
