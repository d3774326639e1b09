//! What the first release had, kept for its callers as an adapter over [`Deployment`].
#![allow(deprecated)]

use crate::deploy::{Deployment, Ending, Happening, Plan};
use lockstep_lang::Document;
use std::io;

#[deprecated(note = "use `Aftermath`")]
pub struct Summary {
    pub ending: Ending,
    pub dead: Vec<usize>,
}

#[deprecated(note = "use `Deployment`")]
pub fn deploy(
    document: &Document,
    plan: &Plan,
    tell: &mut dyn FnMut(Happening) -> io::Result<()>,
) -> io::Result<Summary> {
    let aftermath = Deployment::new(document, plan).run(tell)?;
    Ok(Summary { ending: aftermath.ending, dead: aftermath.dead })
}
