//! Results to standard output, complaints to standard error, and how the program ends.

use anstyle::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Held,
    Failed,
    Bad,
    Inconclusive,
}

pub enum Stop {
    Io(io::Error),
    Bad(String),
    /// Its diagnostics have been printed.
    Shown(Exit),
}

pub type Done<T = Exit> = Result<T, Stop>;

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::Bad(message)
    }
}

impl Stop {
    pub fn report(self) -> Exit {
        match self {
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => return Exit::Held,
            Self::Shown(exit) => return exit,
            Self::Io(error) => error_line(error),
            Self::Bad(message) => error_line(message),
        }
        Exit::Bad
    }
}

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

/// Users' text, which must not be able to steer the terminal.
pub fn plain(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout())
}

pub fn remark(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn error_line(message: impl Display) {
    remark(format_args!("{}: {}", paint(BAD, "error"), plain(message)));
}

pub fn warning_line(message: impl Display) {
    remark(format_args!("{}: {}", paint(UNSURE, "warning"), plain(message)));
}

pub fn json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

pub fn verbatim(bytes: &[u8]) -> Done {
    let mut out = io::stdout().lock();
    out.write_all(bytes)?;
    Ok(out.flush().map(|()| Exit::Held)?)
}
