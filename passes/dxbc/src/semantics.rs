//! What Direct3D calls each built-in input and output.

use crate::internal::*;

/// A system value that has a place in a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemValue {
    pub semantic: &'static str,
    /// Its number in a signature.
    pub number: u32,
    /// Its name and number in a declaration.
    pub declared: (&'static str, u32),
    /// Whether the system generates it, and no stage before writes it.
    pub is_generated: bool,
}

const fn system(
    semantic: &'static str,
    number: u32,
    name: &'static str,
    is_generated: bool,
) -> SystemValue {
    SystemValue { semantic, number, declared: (name, number), is_generated }
}

pub fn distances(kind: DistanceKind) -> SystemValue {
    match kind {
        DistanceKind::Clip => system("SV_ClipDistance", 2, "clip_distance", false),
        DistanceKind::Cull => system("SV_CullDistance", 3, "cull_distance", false),
    }
}

pub fn system_value(built_in: BuiltIn, stage: Stage) -> Option<SystemValue> {
    Some(match built_in {
        BuiltIn::Position | BuiltIn::FragCoord => system("SV_Position", 1, "position", false),
        BuiltIn::Layer => system("SV_RenderTargetArrayIndex", 4, "rendertarget_array_index", false),
        BuiltIn::ViewportIndex => system("SV_ViewportArrayIndex", 5, "viewport_array_index", false),
        BuiltIn::VertexIndex => system("SV_VertexID", 6, "vertex_id", true),
        BuiltIn::PrimitiveId => {
            system("SV_PrimitiveID", 7, "primitive_id", stage == Stage::Fragment)
        }
        BuiltIn::InstanceIndex => system("SV_InstanceID", 8, "instance_id", true),
        BuiltIn::FrontFacing => system("SV_IsFrontFace", 9, "is_front_face", true),
        BuiltIn::SampleId => system("SV_SampleIndex", 10, "sampleIndex", true),
        _ => return None,
    })
}

/// The tessellation factors that a domain has, on its edges or inside.
pub fn factors(header: &Header, is_inside: bool) -> Vec<SystemValue> {
    let rows: &[(u32, &str, u32)] = match (domain(header).1, is_inside) {
        (1, false) => {
            &[(16, "finalLineDensityTessFactor", 22), (15, "finalLineDetailTessFactor", 21)]
        }
        (2, false) => &[
            (13, "finalTriUeq0EdgeTessFactor", 17),
            (13, "finalTriVeq0EdgeTessFactor", 18),
            (13, "finalTriWeq0EdgeTessFactor", 19),
        ],
        (2, true) => &[(14, "finalTriInsideTessFactor", 20)],
        (3, false) => &[
            (11, "finalQuadUeq0EdgeTessFactor", 11),
            (11, "finalQuadVeq0EdgeTessFactor", 12),
            (11, "finalQuadUeq1EdgeTessFactor", 13),
            (11, "finalQuadVeq1EdgeTessFactor", 14),
        ],
        (3, true) => {
            &[(12, "finalQuadUInsideTessFactor", 15), (12, "finalQuadVInsideTessFactor", 16)]
        }
        _ => &[],
    };
    let semantic = if is_inside { "SV_InsideTessFactor" } else { "SV_TessFactor" };
    let factor = |&(number, name, declared)| SystemValue {
        semantic,
        number,
        declared: (name, declared),
        is_generated: false,
    };
    rows.iter().map(factor).collect()
}

/// The name and number of what is tessellated.
pub fn domain(header: &Header) -> (&'static str, u32) {
    let row = |mode: &Mode| match mode {
        Mode::Isolines => Some(("domain_isoline", 1)),
        Mode::Quads => Some(("domain_quad", 3)),
        _ => None,
    };
    header.modes.iter().find_map(row).unwrap_or(("domain_tri", 2))
}

/// An input or an output with a register of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Special {
    pub file: File,
    /// How many components its declaration has, and how many an operand has.
    pub components: (u8, u8),
    /// Its name in the signature of outputs, if it is an output.
    pub semantic: Option<&'static str>,
}

impl Special {
    pub fn operand(self) -> Operand {
        let is_scalar = self.components.1 == 1;
        Operand::new(self.file, &[]).with(if is_scalar {
            Selection::Scalar
        } else {
            Selection::Nothing
        })
    }
}

#[rustfmt::skip]
pub fn special(built_in: BuiltIn, header: &Header, direction: Direction) -> Option<Special> {
    let has = |mode| header.modes.contains(&mode);
    let (name, number, components, semantic) = match (built_in, header.stage, direction) {
        (BuiltIn::PrimitiveId, Stage::Fragment, _) | (BuiltIn::PrimitiveId, _, Direction::Out) => return None,
        (BuiltIn::PrimitiveId, ..) => ("vPrim", 11, (0, 1), None),
        (BuiltIn::InvocationId, Stage::TessControl, _) => ("vOutputControlPointID", 22, (0, 1), None),
        (BuiltIn::InvocationId, ..) => ("vGSInstanceID", 37, (0, 4), None),
        (BuiltIn::TessCoord, ..) => ("vDomain", 28, (4, 4), None),
        (BuiltIn::GlobalInvocationId, ..) => ("vThreadID", 32, (4, 4), None),
        (BuiltIn::WorkgroupId, ..) => ("vThreadGroupID", 33, (4, 4), None),
        (BuiltIn::LocalInvocationId, ..) => ("vThreadIDInGroup", 34, (4, 4), None),
        (BuiltIn::LocalInvocationIndex, ..) => ("vThreadIDInGroupFlattened", 36, (0, 4), None),
        (BuiltIn::SampleMask, _, Direction::In) => ("vCoverage", 35, (1, 4), None),
        (BuiltIn::SampleMask, ..) => ("oMask", 15, (0, 1), Some("SV_Coverage")),
        (BuiltIn::FragDepth, ..) if has(Mode::DepthGreater) => ("oDepthGE", 38, (1, 1), Some("SV_DepthGreaterEqual")),
        (BuiltIn::FragDepth, ..) if has(Mode::DepthLess) => ("oDepthLE", 39, (1, 1), Some("SV_DepthLessEqual")),
        (BuiltIn::FragDepth, ..) => ("oDepth", 12, (1, 1), Some("SV_Depth")),
        _ => return None,
    };
    Some(Special { file: File(name, number), components, semantic })
}

/// How an input of a pixel shader varies: the name and number in its declaration.
pub fn interpolation(
    decorations: &[Decoration],
    scalar: Scalar,
    is_position: bool,
) -> (&'static str, u32) {
    let has = |decoration| decorations.contains(&decoration);
    match (
        has(Decoration::NoPerspective) || is_position,
        has(Decoration::Sample),
        has(Decoration::Centroid),
    ) {
        _ if has(Decoration::Flat) || scalar != Scalar::F32 => ("constant", 1),
        (false, false, false) => ("linear", 2),
        (false, false, true) => ("linear centroid", 3),
        (true, false, false) => ("linear noperspective", 4),
        (true, false, true) => ("linear noperspective centroid", 5),
        (false, true, _) => ("linear sample", 6),
        (true, true, _) => ("linear noperspective sample", 7),
    }
}
