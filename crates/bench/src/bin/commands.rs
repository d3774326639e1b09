//! Times whole commands: how they grow with the steps, and how soon they stop.

use lockstep_bench::{command_line, median, timed};
use lockstep_suite::workloads::{GROWING, growing};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

fn lockstep(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(command_line());
    command.current_dir(folder).args(words.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn growth(folder: &Path) {
    const COMMANDS: [&str; 4] =
        ["run g.flow", "profile g.flow", "deploy g.flow --record g.rec --seconds 60", "replay g.rec"];
    println!("| 50,000 steps against 5,000 | run | profile | deploy | replay |\n|---|---|---|---|---|");
    for (name, rest) in GROWING {
        let [short, long] = [5_000, 50_000].map(|n| {
            let text = format!("{}run \"r\" {{\n{}}}", growing(rest, n), "p tick: feed xs\n".repeat(n));
            std::fs::write(folder.join("g.flow"), text).expect("a temporary file");
            // Each tick of a zip that lags queues one more slot, so its deployment never settles.
            let commands = &COMMANDS[..if rest.contains("zip(never)") { 2 } else { 4 }];
            let medians = commands.iter().map(|words| {
                let once = |_| timed(|| assert!(lockstep(folder, words).status().expect("it is built").success())).1;
                median((0..3).map(once).collect())
            });
            medians.collect::<Vec<_>>()
        });
        let cells = short.iter().zip(long).map(|(short, long)| format!(" {:.1}× ({long:.2} s) |", long / short));
        println!("| {name} |{}", cells.collect::<String>());
    }
}

/// Each graph would keep each command busy for far longer than a second.
fn stopping(folder: &Path) {
    let graphs = [
        ("costly steps", "let x = constant(p, 0).tick_scan(0, |n, _| (n + 1, (0..1500000).map(|x| x).len()))"),
        ("many states", "let x = constant(p, 0).tick_scan(0, |n, _| (n + 1, ()))"),
        (
            "a costly counterexample",
            "output n = constant(p, 0).tick_scan(0, |n, _| (n + 1, n + (0..1500000).map(|x| x).len())).latest(0)\n\
             always \"few\" = n < 1500012",
        ),
    ];
    println!("\n| Seconds too late | Command | Time limit | SIGTERM |\n|---|---|---|---|");
    for (name, graph) in graphs {
        let text = format!("process p\n{graph}\nrun \"r\" {{ {} }}", "p tick;".repeat(100_000));
        std::fs::write(folder.join("g.flow"), text).expect("a temporary file");
        let commands = [
            ("check g.flow", Some("--max-seconds")),
            ("simulate g.flow --steps 1000000", Some("--max-seconds")),
            ("deploy g.flow", Some("--seconds")),
            ("run g.flow", None),
        ];
        for (words, flag) in commands {
            let limited = flag.map(|flag| timed(|| lockstep(folder, &format!("{words} {flag} 1")).status()).1 - 1.0);
            let mut child = lockstep(folder, words).spawn().expect("it is built");
            std::thread::sleep(Duration::from_secs(1));
            let _ = Command::new("kill").arg(child.id().to_string()).status();
            let signalled = timed(|| child.wait()).1;
            println!(
                "| {name} | {words} | {} | {signalled:.2} |",
                limited.map_or(String::new(), |late| format!("{late:.2}"))
            );
        }
    }
}

fn main() {
    let folder = std::env::temp_dir().join(format!("lockstep-bench-{}", std::process::id()));
    std::fs::create_dir_all(&folder).expect("a temporary folder");
    growth(&folder);
    stopping(&folder);
    let _ = std::fs::remove_dir_all(folder);
}
