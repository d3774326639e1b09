//! Times whole commands: how they grow with the steps, how soon they stop, and how soon they judge a history.

use lockstep_bench::{command_line, history, median, timed};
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

/// A name, statements, a command and its flag for the time. Each is busy for long with something other than steps.
const BUSY_BETWEEN_STEPS: [(&str, &str, &str, Option<&str>); 5] = [
    (
        "a wide choice",
        "output o = source_iter(p, [0..900000]).choose().map(|x| (0..100000).sum() + x)\nalways \"a\" = o != [0]",
        "check g.flow",
        Some("--max-seconds"),
    ),
    (
        "a costly `eventually always`",
        "input xs at p = 0..100\noutput n = xs.count()\n\
         eventually always \"e\" for i in 0..200 = (0..300000).map(|x| x + i).len() > n",
        "check g.flow",
        Some("--max-seconds"),
    ),
    (
        "a bare tick with many costly ways",
        "let x = constant(p, 0..900).all_ticks().choose().map(|x| (0..1000000).map(|y| x + y).len())\n\
         output n = source_iter(p, [1]).count()\nfinally \"f\" = n == 1",
        "run g.flow",
        None,
    ),
    (
        "endless columns",
        "let x = constant(p, 0).tick_scan(0, |n, _| (n + 1, ()))",
        "check g.flow --try-faults",
        Some("--max-seconds"),
    ),
    (
        "a costly `show`",
        "output n = constant(p, 0).tick_scan(0, |n, _| (n + 1, n)).latest(0)\n\
         show \"s\" = (0..3000).map(|a| (0..1000).map(|b| a + b + n).len()).len()",
        "export g.flow --format animated-svg",
        None,
    ),
];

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
            print_lateness(folder, name, words, flag);
        }
    }
    for (name, statements, words, flag) in BUSY_BETWEEN_STEPS {
        let text = format!("process p\n{statements}\nrun \"r\" {{ {} }}", "p tick;".repeat(200));
        std::fs::write(folder.join("g.flow"), text).expect("a temporary file");
        print_lateness(folder, name, words, flag);
    }
}

fn print_lateness(folder: &Path, name: &str, words: &str, time_flag: Option<&str>) {
    let limited = time_flag.map(|flag| timed(|| lockstep(folder, &format!("{words} {flag} 1")).status()).1 - 1.0);
    let limited = limited.map_or(String::new(), |late| format!("{late:.2}"));

    let mut child = lockstep(folder, words).spawn().expect("it is built");
    std::thread::sleep(Duration::from_secs(1));
    if child.try_wait().expect("it has started").is_some() {
        return println!("| {name} | {words} | ended by itself | |");
    }
    let _ = Command::new("kill").arg(child.id().to_string()).status();
    let signalled = timed(|| child.wait()).1;
    println!("| {name} | {words} | {limited} | {signalled:.2} |");
}

fn histories(folder: &Path) {
    let judge = |seed| {
        std::fs::write(folder.join("g.flow"), history::of_a_register(seed)).expect("a temporary file");
        timed(|| assert!(lockstep(folder, "run g.flow").status().expect("it is built").success())).1
    };
    let times: Vec<_> = (0..100).map(judge).collect();
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("\n100 linearizable histories: {:.2} s in all, and {slowest:.2} s at most", times.iter().sum::<f64>());
}

fn main() {
    let folder = std::env::temp_dir().join(format!("lockstep-bench-{}", std::process::id()));
    std::fs::create_dir_all(&folder).expect("a temporary folder");
    growth(&folder);
    stopping(&folder);
    histories(&folder);
    let _ = std::fs::remove_dir_all(folder);
}
