//! One member's sockets. Reading and writing go on in tasks of their own, with bounded buffers.

use bytes::BytesMut;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, mpsc};

const READ_BYTES: usize = 16 << 10;

/// Gives each stretch of bytes with the number of its connection. While nobody takes them, the sockets fill.
pub fn listen(listener: TcpListener) -> mpsc::Receiver<(usize, Vec<u8>)> {
    let (reads, taken) = mpsc::channel(8);
    tokio::spawn(async move {
        for connection in 0.. {
            let Ok((mut socket, _)) = listener.accept().await else { return };
            let reads = reads.clone();
            tokio::spawn(async move {
                let mut buffer = vec![0; READ_BYTES];
                while let Ok(count @ 1..) = socket.read(&mut buffer).await
                    && reads.send((connection, buffer[..count].to_vec())).await.is_ok()
                {}
            });
        }
    });
    taken
}

/// The sending end of one connection. What is sent to a dead peer is dropped, as it would never be taken.
pub struct Outbound {
    queue: mpsc::UnboundedSender<BytesMut>,
    backlog: Arc<AtomicUsize>,
}

impl Outbound {
    pub fn connect(port: Option<u16>, has_drained: Arc<Notify>) -> Self {
        let ((queue, mut queued), backlog) = (mpsc::unbounded_channel::<BytesMut>(), Arc::new(AtomicUsize::new(0)));
        let unwritten = backlog.clone();
        tokio::spawn(async move {
            let mut socket = match port {
                Some(port) => TcpStream::connect((Ipv4Addr::LOCALHOST, port))
                    .await
                    .ok()
                    .filter(|socket| socket.set_nodelay(true).is_ok()),
                None => None,
            };
            while let Some(bytes) = queued.recv().await {
                if let Some(open) = &mut socket
                    && open.write_all(&bytes).await.is_err()
                {
                    socket = None;
                }
                unwritten.fetch_sub(bytes.len(), Ordering::Relaxed);
                has_drained.notify_one();
            }
        });
        Self { queue, backlog }
    }

    pub fn send(&self, bytes: BytesMut) {
        self.backlog.fetch_add(bytes.len(), Ordering::Relaxed);
        let _ = self.queue.send(bytes);
    }

    pub fn backlog(&self) -> usize {
        self.backlog.load(Ordering::Relaxed)
    }
}
