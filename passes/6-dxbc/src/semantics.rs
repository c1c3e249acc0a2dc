//! What Direct3D calls each built-in input and output.

use crate::Options;
use crate::internal::*;

/// A system value that has a place in a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemValue {
    pub semantic: &'static str,
    /// Its number in a signature.
    pub number: u32,
    /// Its number in a declaration.
    pub declared: u32,
    /// Whether the system can generate it, and does not interpret it.
    pub is_generated: bool,
    pub family: Family,
}

/// System values that follow the same rule on sharing a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// It shares with nothing, except in a patch.
    Alone,
    /// A clip or a cull distance, which shares only with others.
    Distance,
    /// It is the same for a whole primitive. It may follow plain data, but no data may follow it.
    Primitive,
    /// The rasteriser makes it for a pixel shader. It shares only with others.
    Sample,
}

const fn system(semantic: &'static str, number: u32, family: Family) -> SystemValue {
    SystemValue {
        semantic,
        number,
        declared: number,
        is_generated: matches!(number, 6..=10),
        family,
    }
}

pub fn distances(kind: DistanceKind) -> SystemValue {
    match kind {
        DistanceKind::Clip => system("SV_ClipDistance", 2, Family::Distance),
        DistanceKind::Cull => system("SV_CullDistance", 3, Family::Distance),
    }
}

#[rustfmt::skip]
pub fn system_value(built_in: BuiltIn) -> Option<SystemValue> {
    Some(match built_in {
        BuiltIn::Position | BuiltIn::FragCoord => system("SV_Position", 1, Family::Alone),
        BuiltIn::Layer => system("SV_RenderTargetArrayIndex", 4, Family::Primitive),
        BuiltIn::ViewportIndex => system("SV_ViewportArrayIndex", 5, Family::Primitive),
        BuiltIn::VertexIndex => system("SV_VertexID", 6, Family::Alone),
        BuiltIn::PrimitiveId => system("SV_PrimitiveID", 7, Family::Primitive),
        BuiltIn::InstanceIndex => system("SV_InstanceID", 8, Family::Alone),
        BuiltIn::FrontFacing => system("SV_IsFrontFace", 9, Family::Sample),
        BuiltIn::SampleId => system("SV_SampleIndex", 10, Family::Sample),
        _ => return None,
    })
}

/// The system value that a semantic of a vertex names, where the IR has it at a location.
pub fn passed_on(name: &str) -> Option<SystemValue> {
    let others = [BuiltIn::Layer, BuiltIn::ViewportIndex, BuiltIn::Position, BuiltIn::PrimitiveId];
    let mut all = [DistanceKind::Clip, DistanceKind::Cull]
        .map(distances)
        .into_iter()
        .chain(others.into_iter().filter_map(system_value));
    all.find(|system| system.semantic.eq_ignore_ascii_case(name))
}

/// The tessellation factors that a domain has, on its edges or inside.
pub fn factors(header: &Header, is_inside: bool) -> Vec<SystemValue> {
    // The number of each in a signature, and in a declaration.
    let rows: &[(u32, u32)] = match (domain(header), is_inside) {
        (1, false) => &[(16, 22), (15, 21)],
        (2, false) => &[(13, 17), (13, 18), (13, 19)],
        (2, true) => &[(14, 20)],
        (3, false) => &[(11, 11), (11, 12), (11, 13), (11, 14)],
        (3, true) => &[(12, 15), (12, 16)],
        _ => &[],
    };
    let semantic = if is_inside { "SV_InsideTessFactor" } else { "SV_TessFactor" };
    let factor = |&(number, declared)| SystemValue {
        semantic,
        number,
        declared,
        is_generated: false,
        family: Family::Alone,
    };
    rows.iter().map(factor).collect()
}

/// The number of what is tessellated.
pub fn domain(header: &Header) -> u32 {
    let row = |mode: &Mode| match mode {
        Mode::Isolines => Some(1),
        Mode::Quads => Some(3),
        _ => None,
    };
    header.modes.iter().find_map(row).unwrap_or(2)
}

/// An input or an output with a register of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Special {
    pub file: File,
    /// How many components its declaration has, and how many an operand has.
    pub components: (u8, u8),
    pub is_output: bool,
    /// What its signature says of it, if that lists it.
    pub listed: Option<SystemValue>,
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

/// Whether a pixel shader declares that it only moves the depth one way. In GLSL that is a hint,
/// which is dropped where Direct3D would lack it or would move `gl_FragCoord` for it.
fn is_conservative(p: &dyn Program, header: &Header, options: &Options) -> bool {
    let is_position = |&var: &Var| {
        p.variable_as::<Varying>(var)
            .is_some_and(|of| of.port.link == Link::BuiltIn(BuiltIn::FragCoord))
    };
    header.modes.iter().any(|mode| matches!(mode, Mode::DepthGreater | Mode::DepthLess))
        && (header.hlsl || options.model >= Model::Sm5 && !p.globals().iter().any(is_position))
}

#[rustfmt::skip]
pub fn special(p: &dyn Program, header: &Header, options: &Options, varying: &Varying) -> Option<Special> {
    let (Link::BuiltIn(built_in), direction) = (varying.port.link, varying.direction) else { return None };
    let has = |mode| header.modes.contains(&mode) && is_conservative(p, header, options);
    let output = |semantic| Some(system(semantic, 0, Family::Alone));
    let (name, number, components, listed) = match (built_in, header.stage, direction) {
        (BuiltIn::PrimitiveId, Stage::Fragment, _) | (BuiltIn::PrimitiveId, _, Direction::Out) => return None,
        (BuiltIn::PrimitiveId, Stage::Geometry, _) => ("vPrim", 11, (0, 1), system_value(built_in)),
        (BuiltIn::PrimitiveId, ..) => ("vPrim", 11, (0, 1), None),
        (BuiltIn::InvocationId, Stage::TessControl, _) => ("vOutputControlPointID", 22, (0, 1), None),
        (BuiltIn::InvocationId, ..) => ("vGSInstanceID", 37, (0, 4), None),
        (BuiltIn::TessCoord, ..) => ("vDomain", 28, (4, 4), None),
        (BuiltIn::GlobalInvocationId, ..) => ("vThreadID", 32, (4, 4), None),
        (BuiltIn::WorkgroupId, ..) => ("vThreadGroupID", 33, (4, 4), None),
        (BuiltIn::LocalInvocationId, ..) => ("vThreadIDInGroup", 34, (4, 4), None),
        (BuiltIn::LocalInvocationIndex, ..) => ("vThreadIDInGroupFlattened", 36, (0, 4), None),
        (BuiltIn::SampleMask, _, Direction::In) => ("vCoverage", 35, (1, 4), None),
        (BuiltIn::SampleMask, ..) => ("oMask", 15, (0, 1), output("SV_Coverage")),
        (BuiltIn::FullyCovered, ..) => (File::INNER_COVERAGE.0, File::INNER_COVERAGE.1, (1, 4), None),
        (BuiltIn::FragStencilRef, ..) => (File::STENCIL.0, File::STENCIL.1, (1, 1), output("SV_StencilRef")),
        (BuiltIn::FragDepth, ..) if has(Mode::DepthGreater) => ("oDepthGE", 38, (1, 1), output("SV_DepthGreaterEqual")),
        (BuiltIn::FragDepth, ..) if has(Mode::DepthLess) => ("oDepthLE", 39, (1, 1), output("SV_DepthLessEqual")),
        (BuiltIn::FragDepth, ..) => ("oDepth", 12, (1, 1), output("SV_Depth")),
        _ => return None,
    };
    Some(Special { file: File(name, number), components, is_output: direction == Direction::Out, listed })
}

/// The model that brings an input or an output, and what to call that, unless 4.0 has it.
pub fn first_model(
    stage: Stage,
    varying: &Varying,
    special: Option<Special>,
) -> Option<(Model, &'static str)> {
    let is_per_sample =
        stage == Stage::Fragment && varying.port.decorations.contains(&Decoration::Sample);
    Some(match special.map(|special| special.file.0) {
        Some("oDepthGE") => (Model::Sm5, "`SV_DepthGreaterEqual`"),
        Some("oDepthLE") => (Model::Sm5, "`SV_DepthLessEqual`"),
        Some("oStencilRef") => (Model::Sm5, "`SV_StencilRef`"),
        Some("vGSInstanceID") => (Model::Sm5, "`SV_GSInstanceID`"),
        Some("vInnerCoverage") => (Model::Sm5, "`SV_InnerCoverage`"),
        Some("vCoverage") => (Model::Sm5, "`SV_Coverage` as an input"),
        Some("oMask") => (Model::Sm41, "`SV_Coverage` as an output"),
        _ if varying.port.link == Link::BuiltIn(BuiltIn::SampleId) => {
            (Model::Sm41, "`SV_SampleIndex`")
        }
        _ if varying.port.stream() > 0 => (Model::Sm5, "a second stream"),
        _ if is_per_sample => (Model::Sm41, "an input that is interpolated at each `sample`"),
        _ => return None,
    })
}

/// How an input of a pixel shader varies: the number in its declaration.
pub fn interpolation(
    p: &dyn Program,
    header: &Header,
    options: &Options,
    port: Option<&Port>,
    scalar: Scalar,
) -> u32 {
    let has = |decoration| port.is_some_and(|port| port.decorations.contains(&decoration));
    let is_position = port.is_some_and(|port| port.link == Link::BuiltIn(BuiltIn::FragCoord));
    match (
        has(Decoration::NoPerspective) || is_position,
        has(Decoration::Sample),
        // Direct3D compares a conservative depth with the centroid's, and takes no other position.
        has(Decoration::Centroid) || is_position && is_conservative(p, header, options),
    ) {
        _ if has(Decoration::Flat) || scalar != Scalar::F32 => 1,
        (false, false, false) => 2,
        (false, false, true) => 3,
        (true, false, false) => 4,
        (true, false, true) => 5,
        (false, true, _) => 6,
        (true, true, _) => 7,
    }
}
