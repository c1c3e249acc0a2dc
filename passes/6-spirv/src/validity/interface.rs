//! The inputs and outputs that each stage may have, and that no two are in one place.

use super::Checked;
use crate::internal::*;
use Stage::*;
use nanopass::{Program, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

const LOCATION_LIMIT: u32 = 4096;

#[derive(Default)]
pub struct Taken {
    built_ins: FxHashSet<(Direction, BuiltIn)>,
    distances: FxHashSet<(Direction, DistanceKind)>,
    /// The components of each location and blend source.
    components: FxHashMap<(Direction, u32, u32), u32>,
}

/// Checks that a variable is an array over vertices just if it should be.
fn check_vertices(per_vertex: bool, end: (Stage, Direction), is_of_vertex: bool) -> Checked {
    let has_vertices = matches!(
        end,
        (TessControl, _) | (Mesh, Direction::Out) | (TessEvaluation | Geometry, Direction::In)
    );
    match (per_vertex, has_vertices && is_of_vertex) {
        (true, false) => Err("cannot be an array over vertices here".into()),
        (false, true) => Err("must be an array over vertices here".into()),
        _ => Ok(()),
    }
}

impl Taken {
    pub fn add(&mut self, p: &dyn Program, stage: Stage, var: Var) -> Checked {
        const MISPLACED: &str = "is a built-in that this stage does not have in that direction";
        const REPEATED: &str = "is a built-in that is already declared";
        if let Some(&Distances { direction, kind, per_vertex, .. }) = p.variable_as(var) {
            let end = (stage, direction);
            ensure(
                stage.has_varyings()
                    && !matches!(end, (Vertex | Mesh, Direction::In) | (Fragment, Direction::Out)),
                MISPLACED,
            )?;
            ensure(self.distances.insert((direction, kind)), REPEATED)?;
            return check_vertices(per_vertex, end, true);
        }
        let Some(varying @ &Varying { direction, ref port, per_vertex, .. }) = p.variable_as(var)
        else {
            return Ok(());
        };
        let (end, is_patch) = ((stage, direction), port.decorations.contains(&Decoration::Patch));
        let (mut component, mut source) = (None, None);
        for decoration in &port.decorations {
            match *decoration {
                Decoration::Component(first) => {
                    ensure(component.replace(first).is_none(), "has two components")?
                }
                Decoration::Index(index) => {
                    ensure(source.replace(index).is_none(), "has two indices")?
                }
                Decoration::Stream(stream) => ensure(
                    stream < STREAM_LIMIT && end == (Geometry, Direction::Out),
                    "is on a stream that this stage does not have",
                )?,
                Decoration::PerPrimitive => ensure(
                    matches!(end, (Mesh, Direction::Out) | (Fragment, Direction::In)),
                    "cannot belong to a primitive here",
                )?,
                Decoration::Member(..) => ensure(
                    !matches!(end, (Vertex, Direction::In) | (Fragment, Direction::Out)),
                    "cannot be in a block here",
                )?,
                _ => {}
            }
        }
        ensure(
            !is_patch
                || matches!(end, (TessControl, Direction::Out) | (TessEvaluation, Direction::In)),
            "cannot belong to a patch here",
        )?;
        match port.link {
            Link::BuiltIn(built_in) => {
                ensure(built_in.stages(direction).contains(&stage), MISPLACED)?;
                ensure(self.built_ins.insert((direction, built_in)), REPEATED)?;
                ensure(
                    component.or(source).is_none(),
                    "is a built-in, which has no component or index",
                )?;
                check_vertices(
                    per_vertex,
                    end,
                    stage == Mesh || matches!(built_in, BuiltIn::Position | BuiltIn::PointSize),
                )
            }
            Link::Location(first) => {
                ensure(
                    stage.has_varyings() && end != (Mesh, Direction::In),
                    "has a location, and this stage has none in that direction",
                )?;
                ensure(
                    source.is_none_or(|index| index < 2 && end == (Fragment, Direction::Out)),
                    "has an index, which is 0 or 1 and only for the output of a fragment shader",
                )?;
                if end != (Fragment, Direction::In) {
                    check_vertices(per_vertex, end, !is_patch)?;
                }
                self.add_locations(p, varying, first, component, source.unwrap_or(0))
            }
        }
    }

    fn add_locations(
        &mut self,
        p: &dyn Program,
        varying: &Varying,
        first: u32,
        component: Option<u32>,
        source: u32,
    ) -> Checked {
        let ty = varying.one_vertex(p);
        let column = p.column(p.innermost(ty)).ok_or("is not made of numbers")?;
        let (words, start) =
            (u32::from(column.lanes) * column.scalar.words(), component.unwrap_or(0));
        let is_shallow =
            p.numeric(p.array(varying.ty).map_or(varying.ty, |(element, _)| element)).is_some();
        let fits = is_shallow
            && start.saturating_add(words) <= 4
            && start.is_multiple_of(column.scalar.words());
        ensure(component.is_none() || fits, "does not fit from its component on")?;
        let count = varying.locations(p);
        if first.saturating_add(count) > LOCATION_LIMIT {
            return Err(format!(
                "has too high a location: the limit is {LOCATION_LIMIT} locations"
            ));
        }
        // A long vector of doubles goes on in a second location.
        let all = ((1 << words) - 1) << start;
        let masks = [all & 0xf, all >> 4].into_iter().filter(|&mask| mask != 0).cycle();
        for (location, mask) in (first..first + count).zip(masks) {
            let taken = self.components.entry((varying.direction, location, source)).or_default();
            if std::mem::replace(taken, *taken | mask) & mask != 0 {
                return Err(format!("is at location {location}, which is already taken"));
            }
        }
        Ok(())
    }
}
