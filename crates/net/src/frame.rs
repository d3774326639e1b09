//! Frames: a length, a version byte and a postcard body.

use bytes::BytesMut;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io;
use std::marker::PhantomData;
use tokio_util::codec::{Decoder, Encoder, LengthDelimitedCodec};

pub const VERSION: u8 = 1;
pub const MAX_FRAME_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "a frame passes the limit of 16 MiB";

/// The codec for frames whose body is a `T`.
pub struct Frames<T>(LengthDelimitedCodec, PhantomData<fn() -> T>);

impl<T> Default for Frames<T> {
    fn default() -> Self {
        Self(LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME_BYTES).new_codec(), PhantomData)
    }
}

impl<T: Serialize> Frames<T> {
    pub fn bytes(body: &T) -> io::Result<BytesMut> {
        let mut bytes = BytesMut::new();
        Self::default().encode(body, &mut bytes).map(|()| bytes)
    }
}

impl<T: Serialize> Encoder<&T> for Frames<T> {
    type Error = io::Error;

    fn encode(&mut self, body: &T, out: &mut BytesMut) -> io::Result<()> {
        let payload = postcard::to_extend(body, vec![VERSION]).map_err(io::Error::other)?;
        self.0.encode(bytes::Bytes::from(payload), out).map_err(|_| io::Error::other(TOO_LARGE))
    }
}

impl<T: DeserializeOwned> Decoder for Frames<T> {
    type Item = T;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<T>> {
        let Some(payload) = self.0.decode(buffer).map_err(|_| io::Error::other(TOO_LARGE))? else { return Ok(None) };
        match payload.split_first() {
            Some((&VERSION, body)) => match postcard::take_from_bytes(body) {
                Ok((item, [])) => Ok(Some(item)),
                _ => Err(io::Error::other("a frame is damaged")),
            },
            Some((version, _)) => Err(io::Error::other(format!(
                "a frame has format {version}, and this version of Lockstep reads format {VERSION}"
            ))),
            None => Err(io::Error::other("a frame is empty")),
        }
    }
}
