//! How a world takes faults and picks: whether they are possible, and what the file still allows.

use crate::director::{find_channel, find_member};
use crate::ops::{Dilemma, Outside, Picked};
use crate::{Act, Allowance, FaultAction, FaultMove, FaultStep, Given, Impossible, Move, Name, Observer};
use crate::{Step, StepError, Value, Who, World};
use lockstep_value::plural;

impl World {
    pub fn act(&mut self, act: &Act) -> Result<(), StepError> {
        self.act_observed(act, None)
    }

    pub fn act_observed(&mut self, act: &Act, observer: Option<&mut (dyn Observer + '_)>) -> Result<(), StepError> {
        match act {
            Act::Step { step, picks } => {
                let picks = self.plan_picks(step, picks).map_err(StepError::Impossible)?;
                self.step_picking(step, picks, observer)
            }
            Act::Fault(fault) => {
                let fault = self.resolve_fault(fault).map_err(|why| StepError::Impossible(why.into()))?;
                self.suffer(fault)
            }
        }
    }

    pub fn is_crashed(&self, member: usize) -> bool {
        self.director.schedule.is_crashed(member)
    }

    /// The members that have not crashed.
    pub fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.processes.len()).filter(|member| !self.is_crashed(*member))
    }

    /// The faults of one of the graph's allowances that can happen now.
    pub fn allowed_faults(&self, allowance: usize) -> Vec<FaultMove> {
        let allowed: &Allowance = &self.graph.extras.allowances[allowance];
        let mut faults = Vec::new();
        for member in self.living().filter(|_| allowed.has_room_after(self.faults_spent[allowance])) {
            let queues: Vec<_> =
                self.processes[member].inbox.iter().map(|queue| queue.pending.len()).enumerate().collect();
            faults.extend(allowed.faults_at(&self.graph, member, &queues));
        }
        faults.retain(|fault| allowed.covers(self, *fault));
        faults
    }

    /// Whether one of the graph's allowances covers a fault, and has room for it.
    pub fn allows(&self, allowance: usize, fault: FaultMove) -> bool {
        let allowed = &self.graph.extras.allowances[allowance];
        allowed.has_room_after(self.faults_spent[allowance]) && allowed.covers(self, fault)
    }

    /// Fails with why it is impossible.
    pub fn plan_fault(&self, fault: &FaultStep) -> Result<FaultMove, String> {
        self.resolve_fault(fault).map(FaultMove::from)
    }

    /// The last step, if it was a fault.
    #[doc(hidden)]
    pub fn fault_action(&self) -> Option<FaultAction> {
        self.fault?.action()
    }

    #[doc(hidden)]
    pub fn resolve_fault(&self, fault: &FaultStep) -> Result<FaultAction, String> {
        let (graph, verb) = (&self.graph, fault.kind.name());
        let Who::Member { location, index } = &fault.who else {
            return Err(format!("a fault strikes one member, so `everyone` cannot {verb}"));
        };
        let member = find_member(graph, location, *index)?;
        let name = &graph.members[member].name;
        if self.is_crashed(member) {
            return Err(format!("{name} has crashed, so it has no further fault"));
        }
        let resolved = |message| {
            let needs = if fault.kind.strikes_message() { "needs a" } else { "takes no" };
            let action = FaultMove::new(member, fault.kind, message).action();
            action.ok_or_else(|| format!("`{fault}` is no fault: `{verb}` {needs} hop"))
        };
        let Some(hop) = &fault.hop else { return resolved(None) };
        let channel = find_channel(graph, member, hop, fault.sender)?;
        let (queue, waiting) =
            (graph.channel_name(member, channel), self.processes[member].inbox[channel].pending.len());
        match fault.number {
            _ if waiting == 0 => Err(format!("{name} cannot {verb} a message of `{queue}`: that queue is empty")),
            0 => Err("messages are counted from 1, so there is no message 0".into()),
            number if number > waiting => Err(format!(
                "{name} cannot {verb} message {number} of `{queue}`: that is past the end of the queue, which has {}",
                plural(waiting, "message")
            )),
            number => resolved(Some((channel, number - 1))),
        }
    }

    /// The decisions that a move would meet, each taken as `take` says, given its choice and its options.
    pub fn dilemmas(&self, planned: &Move, take: &mut dyn FnMut(usize, &[Value]) -> usize) -> Vec<Dilemma> {
        let (graph, member, process) = (&self.graph, planned.member, &self.processes[planned.member]);
        if !graph.has_choices_at(member) {
            return Vec::new();
        }
        let taken = |&(channel, count): &(usize, usize)| {
            process.inbox[channel].pending.iter().take(count).map(move |message| (channel, message.clone()))
        };
        let delivered: Vec<_> = planned.takes.iter().flat_map(taken).collect();
        let clock = self.director.schedule.clock_after(planned);
        let outside = Outside { pace: planned.pace, feeds: &planned.feeds, pulses: &planned.pulses, clock };
        let given = Given { outside, delivered: &delivered, is_quiet: false };
        graph.program_of(member).dilemmas(graph, member, process.cells.clone(), &given, take)
    }

    /// Tries the picks on a copy, since a step that is impossible must change nothing.
    fn plan_picks(&self, step: &Step, named: &[(Name, Value)]) -> Result<Vec<Picked>, Impossible> {
        if named.is_empty() {
            return Ok(Vec::new());
        } else if step.who == Who::Everyone {
            return Err("`everyone` allows only `take all`, `feed` and `fire`, not `pick`".to_string().into());
        }
        let (graph, planned) = (&self.graph, self.plan(step)?.remove(0));
        let (choices, member) = (&graph.extras.choices, &graph.members[planned.member]);
        let mut picks = Vec::new();
        for (name, value) in named {
            let choice = choices.iter().position(|choice| choice.name == *name);
            let choice = choice.ok_or_else(|| format!("there is no choice named `{name}`"))?;
            let home = graph.nodes[choices[choice].node].location;
            if home != member.location {
                return Err(format!(
                    "the choice `{name}` is at {}, not at {}",
                    graph.locations[home].name, member.name
                )
                .into());
            }
            picks.push((choice, value.clone()));
        }
        let (mut unused, mut refusal) = (picks.clone(), None);
        let met = self.dilemmas(&planned, &mut |choice, options| {
            let Some(at) = unused.iter().position(|pick| pick.0 == choice) else { return 0 };
            let (name, wanted) = (&choices[choice].name, unused.remove(at).1);
            options.iter().position(|option| *option == wanted).unwrap_or_else(|| {
                let offered = Value::list(options.iter().cloned()).brief(120);
                refusal.get_or_insert(format!("{} is not on offer at `{name}`, which has {offered}", wanted.brief(60)));
                0
            })
        });
        let surplus = unused.first().map(|(choice, value)| {
            let times = plural(met.iter().filter(|dilemma| dilemma.choice == *choice).count(), "time");
            format!("{} is not on offer: this step meets `{}` {times}", value.brief(60), choices[*choice].name)
        });
        refusal.or(surplus).map_or(Ok(picks), |why| Err(why.into()))
    }

    /// Counts a fault against the statement that allows it, if one does.
    pub(crate) fn charge_for(&mut self, fault: FaultAction) {
        let mut allowances = self.graph.extras.allowances.iter();
        if let Some(allowance) = allowances.position(|allowed| allowed.covers(self, fault.into())) {
            self.faults_spent[allowance] += 1;
        }
    }
}
