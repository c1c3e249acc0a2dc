//! The execution modes that each stage may have, and must.

use super::Checked;
use crate::internal::*;
use nanopass::ensure;

/// What a mode chooses. A shader has at most one mode for each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Workgroup,
    EarlyTests,
    Depth,
    Interlock,
    Input,
    Output,
    Vertices,
    Invocations,
    Spacing,
    Winding,
    Points,
}

fn choice(mode: &Mode) -> (Choice, &'static [Stage]) {
    use Mode::*;
    use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation};
    const TESSELLATION: &[Stage] = &[TessControl, TessEvaluation];
    const PRIMITIVES: &[Stage] = &[TessControl, TessEvaluation, Geometry];
    match mode {
        LocalSize(..) => (Choice::Workgroup, &[Compute]),
        EarlyFragmentTests => (Choice::EarlyTests, &[Fragment]),
        DepthGreater | DepthLess | DepthUnchanged => (Choice::Depth, &[Fragment]),
        PixelInterlockOrderedEXT => (Choice::Interlock, &[Fragment]),
        InputPoints | InputLines | InputLinesAdjacency | InputTrianglesAdjacency => {
            (Choice::Input, &[Geometry])
        }
        Triangles => (Choice::Input, PRIMITIVES),
        Quads | Isolines => (Choice::Input, TESSELLATION),
        OutputPoints | OutputLineStrip | OutputTriangleStrip => (Choice::Output, &[Geometry]),
        OutputVertices(_) => (Choice::Vertices, PRIMITIVES),
        Invocations(_) => (Choice::Invocations, &[Geometry]),
        SpacingEqual | SpacingFractionalEven | SpacingFractionalOdd => {
            (Choice::Spacing, TESSELLATION)
        }
        VertexOrderCw | VertexOrderCcw => (Choice::Winding, TESSELLATION),
        PointMode => (Choice::Points, TESSELLATION),
    }
}

pub fn check(Header { stage, modes, .. }: &Header) -> Checked {
    let mut chosen: Vec<(Choice, &Mode)> = Vec::new();
    for mode in modes {
        let (choice, stages) = choice(mode);
        if !stages.contains(stage) {
            return Err(format!("a {stage} shader cannot have the mode {mode:?}"));
        }
        match chosen.iter().find(|(earlier, _)| *earlier == choice) {
            Some((_, earlier)) if *earlier != mode => {
                return Err(format!("the mode {mode:?} contradicts {earlier:?}"));
            }
            Some(_) => {}
            None => chosen.push((choice, mode)),
        }
        match mode {
            Mode::LocalSize(x, y, z) => ensure(
                [x, y, z].iter().all(|size| size.count() > Some(0)),
                "a workgroup needs an invocation along each axis",
            )?,
            Mode::Invocations(count) => ensure(*count > 0, "a geometry shader runs at least once")?,
            Mode::OutputVertices(0) => ensure(*stage == Stage::Geometry, "a patch needs a vertex")?,
            _ => {}
        }
    }
    let has = |wanted| chosen.iter().any(|(choice, _)| *choice == wanted);
    ensure(
        *stage != Stage::Geometry
            || [Choice::Input, Choice::Output, Choice::Vertices].into_iter().all(has),
        "a geometry shader needs modes for what it takes, what it emits and how many vertices that is",
    )
}
