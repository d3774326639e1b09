//! Random registers with clients that call them. Some are linearizable. Others cache, answer early, or say that a write
//! which they have made has failed.

use fastrand::Rng;

/// The output `events` has the clients' calls, and a `linearizable` asks about them.
pub fn random_register(rng: &mut Rng) -> String {
    let mut pick = |options: &[&str]| options[rng.usize(..options.len())].to_string();
    let script =
        pick(&["[Write(me + 1)]", "[[Write(1), Read][me]]", "[Write(1), Read]", "[[Write(1), Read], [Read]][me]"]);
    let on_read = pick(&["(s, Return(s.now))", "(s, Return(s.now))", "(s, Return(s.old))", "(s, Failed)"]);
    let on_write = pick(&[
        "({now: v, old: s.now}, Return(0))",
        "({now: v, old: s.now}, Return(0))",
        "({now: v, old: v}, Failed)",
        "if s.now == 0 { ({now: v, old: v}, Return(0)) } else { (s, Failed) }",
        "(s, Return(0))",
    ]);
    let faults = pick(&["", "", "may lose down at most 1", "may repeat up at most 1", "may restart server at most 1"]);
    let other_question = pick(&["", "", "sometimes \"written\" = held.now == 1", "finally \"kept\" = held.now != 2"]);
    format!(
        "process server\ncluster client = 2\n\
         let acts = merge(source_interval(client, 1).map(|_| Begin), down).scan({{done: 0, is_open: false}}, |s, event| {{\n\
         let ops = {script};\n\
         let done = if event == Begin {{ 0 }} else {{ s.done + 1 }};\n\
         let answer = if event == Begin {{ [] }} else {{ [event] }};\n\
         if event != Begin && !s.is_open {{ (s, []) }}\n\
         else if done < ops.len() {{ ({{done, is_open: true}}, answer.push(Call(ops[done]))) }}\n\
         else {{ ({{done, is_open: false}}, answer) }} }})\n\
         let up = acts.filter_map(|event| match event {{ Call(op) => Some(op), _ => None }}).send(server)\n\
         let replies = up.entries().assume_ordering().scan({{now: 0, old: 0}}, |s, (from, op)| {{\n\
         let (next, reply) = match op {{ Read => {on_read}, Write(v) => {on_write} }};\n\
         (next, [(from, reply)]) }})\n\
         let down = replies.demux(client)\n\
         output held = replies.state()\noutput events = acts\n{faults}\n{other_question}\n\
         linearizable \"l\" = events, 0, |now, op| match op {{ Read => (now, now), Write(v) => (v, 0) }}\n"
    )
}
