//! The stage: every member as a tile, and every waiting message as a token on its way.

mod flights;
mod tiles;
mod tokens;

pub use flights::{Course, Flight};
pub use tiles::{SourceButton, Tile};
pub use tokens::{Approach, Message, Urgency};

use super::Controls;
use crate::run::Record;
use crate::{Panes, Snapshot};
use lockstep_view::stage::{Facts, Seating, Wall, convoys, walls};

pub struct Stage {
    pub facts: Facts,
    /// There is none until the stage has been measured.
    pub seating: Option<Snapshot<Seating>>,
    pub is_zoomed: bool,
    /// These two are by member.
    pub tiles: Vec<Snapshot<Tile>>,
    pub approaches: Vec<Snapshot<Approach>>,
    pub walls: Vec<Wall>,
    /// They stay the same value until a token moves again.
    pub flights: Snapshot<Vec<Flight>>,
    at: usize,
    is_fault: bool,
}

impl Stage {
    pub(super) fn new(controls: &Controls, record: &mut Record, panes: &Panes, earlier: Option<&Self>) -> Self {
        let scene = &controls.scene;
        let Record { trace, moment } = record;
        let mut stage = Self {
            facts: Facts::read(&scene.document, &mut moment.now, moment.before.as_mut()),
            seating: None,
            is_zoomed: panes.is_zoomed,
            tiles: Vec::new(),
            approaches: Vec::new(),
            walls: Vec::new(),
            flights: Snapshot::default(),
            at: scene.at,
            is_fault: scene.world().fault.is_some(),
        };
        let Some(room) = panes.stage_room else { return stage };
        let seating = Seating::new(scene.graph(), room, panes.is_zoomed);
        let (convoys, unseen) = convoys(scene.world(), &seating);
        for (member, seat) in seating.seats.iter().enumerate() {
            let tile = Tile::new(controls, panes, member, seat.tile, &stage.facts.by_member[member], unseen[member]);
            stage.tiles.push(Snapshot::renewed(earlier.and_then(|stage| stage.tiles.get(member)), tile));

            let own = &convoys[convoys.partition_point(|convoy| convoy.receiver < member)..];
            let own = &own[..own.partition_point(|convoy| convoy.receiver == member)];
            let approach = Approach::new(controls, trace, own);
            stage.approaches.push(Snapshot::renewed(earlier.and_then(|stage| stage.approaches.get(member)), approach));
        }
        stage.walls = walls(scene.world(), &seating);
        stage.seating = Some(Snapshot::renewed(earlier.and_then(|stage| stage.seating.as_ref()), seating));
        if let Some(earlier) = earlier {
            stage.flights = stage.flights_since(earlier);
        }
        stage
    }

    fn flights_since(&self, earlier: &Self) -> Snapshot<Vec<Flight>> {
        if self.seating == earlier.seating && self.approaches == earlier.approaches {
            return earlier.flights.clone();
        }
        Snapshot::new(flights::flights(earlier, self))
    }
}
