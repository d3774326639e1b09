//! What members say to each other.

use crate::{Frames, Packed};
use bytes::BytesMut;
use lockstep_engine::{Graph, Value};
use lockstep_lang::Document;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::sync::Arc;
use tokio_util::codec::Decoder;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Frame {
    /// The first frame on a connection. `member` counts across all locations.
    Hello { graph: [u8; 32], member: usize },
    /// `sender` is the number within the sending location.
    Message { hop: usize, sender: usize, value: Packed },
}

impl Frame {
    pub fn message(hop: usize, sender: usize, value: &Value) -> Self {
        Self::Message { hop, sender, value: Packed::new(value) }
    }

    pub fn bytes(&self) -> Result<BytesMut, String> {
        Frames::bytes(self).map_err(|error| error.to_string())
    }
}

pub fn graph_hash(document: &Document) -> [u8; 32] {
    let params = document.params.iter().map(|param| format!("\0{}={}", param.name, param.value));
    params.fold(Sha256::new_with_prefix(&document.text), Digest::chain_update).finalize().into()
}

/// The receiving end of one connection. Bytes may stop anywhere, and the tail is kept for the next ones.
pub struct Inbound {
    graph: Arc<Graph>,
    hash: [u8; 32],
    receiver: usize,
    /// Known once it has greeted.
    pub sender: Option<usize>,
    frames: Frames<Frame>,
    tail: BytesMut,
}

impl Inbound {
    pub fn new(graph: &Arc<Graph>, hash: [u8; 32], receiver: usize) -> Self {
        Self { graph: graph.clone(), hash, receiver, sender: None, frames: Frames::default(), tail: BytesMut::new() }
    }

    /// The messages that these bytes complete, each with the receiver's channel for it.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Vec<(usize, Value)>, String> {
        self.tail.extend_from_slice(bytes);
        let (graph, mut messages) = (&self.graph, Vec::new());
        while let Some(frame) = self.frames.decode(&mut self.tail).map_err(|error| error.to_string())? {
            match (frame, self.sender) {
                (Frame::Hello { graph, .. }, None) if graph != self.hash => {
                    return Err("a peer runs another graph, or the same one with other parameters".into());
                }
                (Frame::Hello { member, .. }, None) if member < graph.members.len() => self.sender = Some(member),
                (Frame::Message { hop, sender, value }, Some(peer)) => {
                    let (from, to) = (&graph.members[peer], &graph.members[self.receiver]);
                    if hop >= graph.hops.len()
                        || (graph.sending_location(hop), sender, graph.receiving_location(hop))
                            != (from.location, from.index, to.location)
                    {
                        return Err(format!(
                            "{} sent a message on a channel that does not lead from it to {}",
                            from.name, to.name
                        ));
                    }
                    messages.push((graph.channel(hop, sender), value.unpack()?));
                }
                _ => return Err("a peer did not greet once, first, and as a member of the graph".into()),
            }
        }
        Ok(messages)
    }
}
