//! The table of `check --try-faults`: properties by faults, with a run behind each cross.

use crate::output::{self, BAD, BOLD, DIM, GOOD, UNSURE, paint, plain, plain_lines};
use lockstep_explore::Verdict;
use lockstep_value::abridged;
use lockstep_view::survival::{Column, Mark, NO_STEP_FAILS};
use serde::Serialize;
use std::io::{self, Write};

/// Gives all verdicts in one.
pub fn print(columns: &[Column], is_json: bool) -> io::Result<Verdict> {
    #[derive(Serialize)]
    struct Report<'a> {
        verdict: Verdict,
        faults: &'a [Column],
    }
    let has = |verdict: &Verdict| columns.iter().any(|column| column.report.verdict == *verdict);
    let verdict = [Verdict::Fails, Verdict::Inconclusive].into_iter().find(has).unwrap_or(Verdict::Holds);
    for column in columns {
        column.report.disagreement.iter().for_each(output::error_line);
        for why in column.trial().warnings(&column.report) {
            output::warning_line(format_args!("with {}: {why}", column.heading));
        }
    }
    if is_json { output::json(&Report { verdict, faults: columns }) } else { print_text(columns) }.map(|()| verdict)
}

fn print_text(columns: &[Column]) -> io::Result<()> {
    let mut out = output::stdout();
    let names = columns[0].report.rulings.iter().map(|ruling| plain(abridged(&ruling.name, 44)));
    let names: Vec<_> = names.chain([NO_STEP_FAILS.into()]).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or_default();
    write!(out, "{:width$}", "")?;
    columns.iter().try_for_each(|column| write!(out, "  {}", paint(BOLD, &column.heading)))?;
    for (row, name) in names.iter().enumerate() {
        write!(out, "\n{name:width$}")?;
        // A cell's right half is written with the next one, so that no line ends in spaces.
        let mut owed = 0;
        for column in columns {
            let heading = &column.heading;
            let mark = column.trial().mark(&column.report, Some(row));
            let style = match mark {
                Mark::Holds => GOOD,
                Mark::Fails => BAD,
                Mark::Doubted | Mark::Untried | Mark::Open => UNSURE,
            };
            let left = (heading.len() - 1) / 2;
            write!(out, "{:1$}", "", owed + 2 + left)?;
            write!(out, "{}", paint(style, mark.sign()))?;
            owed = heading.len() - 1 - left;
        }
    }
    writeln!(out, "\n")?;
    for Column { heading, report, .. } in columns {
        let failed = report.rulings.iter().filter(|ruling| ruling.verdict == Verdict::Fails);
        let failed = failed.map(|ruling| (&*ruling.name, &ruling.explanation, ruling.run.as_ref()));
        let step = report.failure.iter().map(|failure| ("a step fails", &failure.message, Some(&failure.run)));
        for (name, why, run) in failed.chain(step) {
            writeln!(out, "{} with {heading}  {}: {}", paint(BAD, "✗"), paint(BOLD, name), plain(why))?;
            writeln!(out, "{}", run.map_or(String::new(), |run| format!("\n{}\n", plain_lines(run))))?;
        }
    }
    for Column { heading, report, .. } in columns {
        for found in &report.warning_runs {
            writeln!(out, "{} with {heading}\n\n{}\n", paint(UNSURE, "!"), plain_lines(&found.run))?;
        }
    }
    for Column { heading, report, .. } in columns {
        writeln!(out, "{heading}: {}", report.coverage())?;
        writeln!(out, "  {}", paint(DIM, format_args!("assuming {}", report.assumes.join("; "))))?;
    }
    out.flush()
}
