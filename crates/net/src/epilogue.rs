//! The last frame of a recording whose run failed or went on without it.
//!
//! Its format is 2, so a release that reads only format 1 replays every step and then says what it cannot read.

use serde::{Deserialize, Serialize};

const FORMAT: u8 = 2;

#[derive(Serialize, Deserialize)]
pub struct Epilogue {
    pub failure: Option<String>,
    /// Why later steps are missing.
    pub left_out: Option<String>,
}

impl Epilogue {
    /// Gives nothing unless these bytes are just such a frame.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (length, payload) = bytes.split_first_chunk()?;
        let body = payload.strip_prefix(&[FORMAT]).filter(|_| u32::from_be_bytes(*length) as usize == payload.len())?;
        postcard::from_bytes(body).ok()
    }

    #[cfg(feature = "deploy")]
    pub fn bytes(&self) -> std::io::Result<Vec<u8>> {
        let payload = postcard::to_extend(self, vec![FORMAT]).map_err(std::io::Error::other)?;
        Ok([&(payload.len() as u32).to_be_bytes()[..], &payload].concat())
    }
}
