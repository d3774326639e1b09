//! `lsp`: the page's help with a text, for any editor.

mod buffer;

use crate::output::{Done, Exit};
use buffer::Buffer;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    CompletionOptions, OneOf, PublishDiagnosticsParams, ServerCapabilities, TextDocumentPositionParams,
    TextDocumentSyncKind, Uri,
};
use serde_json::{Value as Json, from_value, json};
use std::collections::HashMap;
use std::error::Error;

type Attempt<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Server {
    /// By address.
    buffers: HashMap<String, Buffer>,
}

pub fn serve() -> Done {
    let (connection, threads) = Connection::stdio();
    let exit =
        Server::default().listen(connection).map_err(|error| format!("the editor's connection failed: {error}"))?;
    threads.join()?;
    Ok(exit)
}

fn capabilities() -> ServerCapabilities {
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Left(true)),
        ..ServerCapabilities::default()
    }
}

impl Server {
    /// The protocol wants the exit code 1 if the editor leaves without asking for a shutdown.
    fn listen(&mut self, connection: Connection) -> Attempt<Exit> {
        connection.initialize(json!(capabilities()))?;
        for message in &connection.receiver {
            match message {
                Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(Exit::Held),
                Message::Request(request) => connection.sender.send(self.respond(request).into())?,
                Message::Notification(notification) => match self.hear(notification) {
                    Ok(None) => {}
                    Ok(Some(news)) => connection
                        .sender
                        .send(Notification::new(told::PublishDiagnostics::METHOD.into(), news).into())?,
                    Err(error) => crate::output::warning_line(format_args!("a notification cannot be read: {error}")),
                },
                Message::Response(_) => {}
            }
        }
        Ok(Exit::Failed)
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Attempt<Option<PublishDiagnosticsParams>> {
        Ok(match &*method {
            told::DidOpenTextDocument::METHOD => {
                let opened = from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                Some(self.update(opened.uri, opened.version, opened.text))
            }
            told::DidChangeTextDocument::METHOD => {
                let lsp_types::DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                content_changes.pop().map(|whole| self.update(text_document.uri, text_document.version, whole.text))
            }
            told::DidCloseTextDocument::METHOD => {
                let uri = from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.buffers.remove(uri.as_str());
                Some(PublishDiagnosticsParams::new(uri, Vec::new(), None))
            }
            _ => None,
        })
    }

    fn update(&mut self, uri: Uri, version: i32, text: String) -> PublishDiagnosticsParams {
        let buffer = Buffer::new(uri.clone(), text, self.buffers.remove(uri.as_str()));
        let diagnostics = buffer.diagnostics();
        self.buffers.insert(uri.as_str().into(), buffer);
        PublishDiagnosticsParams::new(uri, diagnostics, Some(version))
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        let answer = match &*method {
            asked::HoverRequest::METHOD => self.at(&params).map(|(buffer, at)| json!(buffer.hover(at))),
            asked::Completion::METHOD => self.at(&params).map(|(buffer, at)| json!(buffer.completions(at))),
            asked::GotoDefinition::METHOD => self.at(&params).map(|(buffer, at)| json!(buffer.definition(at))),
            asked::Rename::METHOD => self.at(&params).and_then(|(buffer, at)| {
                let name = from_value::<lsp_types::RenameParams>(params)?.new_name;
                Ok(json!({ "changes": { buffer.uri.as_str(): [buffer.rename(at, &name)?] } }))
            }),
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("there is no request `{method}`"),
                );
            }
        };
        match answer {
            Ok(answer) => Response::new_ok(id, answer),
            Err(why) => Response::new_err(id, ErrorCode::RequestFailed as i32, why.to_string()),
        }
    }

    /// The buffer and the byte offset that a request is about.
    fn at(&self, params: &Json) -> Attempt<(&Buffer, usize)> {
        let TextDocumentPositionParams { text_document, position } = from_value(params.clone())?;
        let buffer = self.buffers.get(text_document.uri.as_str()).ok_or("this file is not open")?;
        Ok((buffer, buffer.offset(position)))
    }
}
