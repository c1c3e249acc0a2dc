//! What `layout(...) in;` and `layout(...) out;` say of the stage, and the entry point.

use crate::internal::*;
use crate::limits::{
    MAX_EMITTED_VERTICES, MAX_GEOMETRY_INVOCATIONS, MAX_LOCAL_SIZE, MAX_PATCH_VERTICES,
};
use Direction::{In, Out};
use Stage::{Fragment, Geometry, Mesh, TessControl, TessEvaluation};

/// A shader chooses at most one mode of each group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Input,
    Output,
    Vertices,
    Invocations,
    Spacing,
    Winding,
    Points,
    EarlyTests,
    Depth,
    Origin,
    Centers,
    Primitives,
    Interlock,
    Coverage,
    QuadDerivatives,
    FullQuads,
}

/// One meaning of a layout id. Rows that share a name differ in their stage or direction.
pub struct ModeRow {
    pub name: &'static str,
    stage: Stage,
    direction: Direction,
    group: Group,
    mode: fn(u32) -> Option<Mode>,
}

impl ModeRow {
    pub fn takes_value(&self) -> bool {
        matches!(self.group, Group::Vertices | Group::Primitives | Group::Invocations)
    }

    fn feature(&self) -> Feature {
        match (self.group, self.stage) {
            (Group::Invocations, _) => Feature::Invocations,
            (Group::EarlyTests, _) => Feature::Images,
            (Group::Depth, _) => Feature::DepthLayouts,
            (Group::Origin | Group::Centers, _) => Feature::Origins,
            (Group::Interlock, _) => Feature::Interlock,
            (Group::Coverage, _) => Feature::PostDepthCoverage,
            (Group::QuadDerivatives | Group::FullQuads, _) => Feature::QuadControl,
            (_, Mesh) => Feature::Meshes,
            (_, Geometry) => Feature::Geometry,
            _ => Feature::Tessellation,
        }
    }

    /// The range of its value.
    fn range(&self) -> std::ops::RangeInclusive<u32> {
        match (self.group, self.stage) {
            (Group::Invocations, _) => 1..=MAX_GEOMETRY_INVOCATIONS,
            (Group::Vertices, TessControl) => 1..=MAX_PATCH_VERTICES,
            (Group::Vertices | Group::Primitives, Mesh) => 1..=MAX_EMITTED_VERTICES,
            _ => 0..=MAX_EMITTED_VERTICES,
        }
    }

    /// Whether it is written on a built-in variable, and not on its own.
    pub fn qualifies(&self) -> Option<&'static str> {
        match self.group {
            Group::Depth => Some("gl_FragDepth"),
            Group::Origin | Group::Centers => Some("gl_FragCoord"),
            _ => None,
        }
    }
}

const fn row(
    name: &'static str,
    stage: Stage,
    direction: Direction,
    group: Group,
    mode: fn(u32) -> Option<Mode>,
) -> ModeRow {
    ModeRow { name, stage, direction, group, mode }
}

#[rustfmt::skip]
pub const MODES: &[ModeRow] = &[
    row("points", Geometry, In, Group::Input, |_| Some(Mode::InputPoints)),
    row("lines", Geometry, In, Group::Input, |_| Some(Mode::InputLines)),
    row("lines_adjacency", Geometry, In, Group::Input, |_| Some(Mode::InputLinesAdjacency)),
    row("triangles", Geometry, In, Group::Input, |_| Some(Mode::Triangles)),
    row("triangles_adjacency", Geometry, In, Group::Input, |_| Some(Mode::InputTrianglesAdjacency)),
    row("invocations", Geometry, In, Group::Invocations, |count| Some(Mode::Invocations(count))),
    row("points", Geometry, Out, Group::Output, |_| Some(Mode::OutputPoints)),
    row("line_strip", Geometry, Out, Group::Output, |_| Some(Mode::OutputLineStrip)),
    row("triangle_strip", Geometry, Out, Group::Output, |_| Some(Mode::OutputTriangleStrip)),
    row("max_vertices", Geometry, Out, Group::Vertices, |count| Some(Mode::OutputVertices(count.max(1)))),
    row("vertices", TessControl, Out, Group::Vertices, |count| Some(Mode::OutputVertices(count))),
    row("triangles", TessEvaluation, In, Group::Input, |_| Some(Mode::Triangles)),
    row("quads", TessEvaluation, In, Group::Input, |_| Some(Mode::Quads)),
    row("isolines", TessEvaluation, In, Group::Input, |_| Some(Mode::Isolines)),
    row("equal_spacing", TessEvaluation, In, Group::Spacing, |_| Some(Mode::SpacingEqual)),
    row("fractional_even_spacing", TessEvaluation, In, Group::Spacing, |_| Some(Mode::SpacingFractionalEven)),
    row("fractional_odd_spacing", TessEvaluation, In, Group::Spacing, |_| Some(Mode::SpacingFractionalOdd)),
    row("cw", TessEvaluation, In, Group::Winding, |_| Some(Mode::VertexOrderCw)),
    row("ccw", TessEvaluation, In, Group::Winding, |_| Some(Mode::VertexOrderCcw)),
    row("point_mode", TessEvaluation, In, Group::Points, |_| Some(Mode::PointMode)),
    row("points", Mesh, Out, Group::Output, |_| Some(Mode::OutputPoints)),
    row("lines", Mesh, Out, Group::Output, |_| Some(Mode::OutputLines)),
    row("triangles", Mesh, Out, Group::Output, |_| Some(Mode::OutputTriangles)),
    row("max_vertices", Mesh, Out, Group::Vertices, |count| Some(Mode::OutputVertices(count))),
    row("max_primitives", Mesh, Out, Group::Primitives, |count| Some(Mode::OutputPrimitives(count))),
    row("pixel_interlock_ordered", Fragment, In, Group::Interlock, |_| Some(Mode::PixelInterlockOrderedEXT)),
    row("pixel_interlock_unordered", Fragment, In, Group::Interlock, |_| Some(Mode::PixelInterlockUnorderedEXT)),
    row("sample_interlock_ordered", Fragment, In, Group::Interlock, |_| Some(Mode::SampleInterlockOrderedEXT)),
    row("sample_interlock_unordered", Fragment, In, Group::Interlock, |_| Some(Mode::SampleInterlockUnorderedEXT)),
    row("shading_rate_interlock_ordered", Fragment, In, Group::Interlock, |_| Some(Mode::ShadingRateInterlockOrderedEXT)),
    row("shading_rate_interlock_unordered", Fragment, In, Group::Interlock, |_| Some(Mode::ShadingRateInterlockUnorderedEXT)),
    row("post_depth_coverage", Fragment, In, Group::Coverage, |_| Some(Mode::PostDepthCoverage)),
    row("quad_derivatives", Fragment, In, Group::QuadDerivatives, |_| Some(Mode::QuadDerivatives)),
    row("full_quads", Fragment, In, Group::FullQuads, |_| Some(Mode::RequireFullQuads)),
    row("early_fragment_tests", Fragment, In, Group::EarlyTests, |_| Some(Mode::EarlyFragmentTests)),
    row("depth_any", Fragment, Out, Group::Depth, |_| None),
    row("depth_greater", Fragment, Out, Group::Depth, |_| Some(Mode::DepthGreater)),
    row("depth_less", Fragment, Out, Group::Depth, |_| Some(Mode::DepthLess)),
    row("depth_unchanged", Fragment, Out, Group::Depth, |_| Some(Mode::DepthUnchanged)),
    row("origin_upper_left", Fragment, In, Group::Origin, |_| None),
    row("pixel_center_integer", Fragment, In, Group::Centers, |_| None),
];

/// The vertices of each input of a geometry shader.
const INPUTS: [(&str, u32); 5] = [
    ("points", 1),
    ("lines", 2),
    ("triangles", 3),
    ("lines_adjacency", 4),
    ("triangles_adjacency", 6),
];

/// The modes so far.
#[derive(Default)]
pub struct Modes {
    chosen: Vec<(Group, Option<Mode>)>,
    /// The size of a workgroup along each axis, and the id that specialises it.
    sizes: [Option<u32>; 3],
    ids: [Option<u32>; 3],
    /// Where a stream other than the first is used.
    pub later_stream: Option<Span>,
    /// Whether the code begins an interlock.
    pub has_interlock: bool,
}

impl Modes {
    fn has(&self, group: Group) -> bool {
        self.chosen.iter().any(|&(chosen, _)| chosen == group)
    }

    /// The size of a workgroup, if the shader has said anything of it.
    pub fn local_size(&self) -> Option<[Length; 3]> {
        let length = |axis: usize| {
            let size = self.sizes[axis].unwrap_or(1);
            let name = || format!("local_size_{}", &"xyz"[axis..=axis]).into();
            self.ids[axis].map_or(Length::Fixed(size), |id| {
                Length::Specialized(Arc::new(Spec::Constant(id, name(), size.into())))
            })
        };
        self.sizes.iter().chain(&self.ids).any(Option::is_some).then(|| [0, 1, 2].map(length))
    }
}

/// Whether some qualifiers have the mode called `name`.
pub fn has_mode(qualifiers: &Qualifiers, name: &str) -> bool {
    qualifiers
        .0
        .iter()
        .any(|entry| matches!(entry.tag, Tag::Mode(row) if MODES[usize::from(row)].name == name))
}

impl Checker<'_> {
    /// Takes the modes from the qualifiers of `in` or `out` alone, or of a built-in `variable`.
    pub(super) fn set_modes(
        &mut self,
        qualifiers: &Qualifiers,
        direction: Direction,
        variable: Option<&str>,
    ) -> Checked {
        // A size that a declaration leaves out is one.
        let is_size = |entry: &&Entry| matches!(entry.tag, Tag::LocalSize(_));
        let ones = qualifiers
            .0
            .iter()
            .find(is_size)
            .filter(|_| self.options.glsl.opengl || !self.has(Feature::Glsl450))
            .into_iter()
            .flat_map(|&first| {
                (0..3)
                    .map(Tag::LocalSize)
                    .filter(|&tag| !qualifiers.has(tag))
                    .map(move |tag| first.with(tag, 1))
            });
        for entry in qualifiers.0.iter().copied().chain(ones) {
            let (value, span) = (entry.value, entry.span);
            match entry.tag {
                Tag::Mode(row) => {
                    let name = MODES[usize::from(row)].name;
                    let fits = |row: &&ModeRow| {
                        (row.name, row.stage, row.direction, row.qualifies())
                            == (name, self.stage, direction, variable)
                    };
                    let Some(row) = MODES.iter().find(fits) else {
                        return fail!(
                            self,
                            span,
                            "`{name}` does not apply here in a {} shader",
                            self.stage
                        );
                    };
                    self.need_for(row.feature(), name, span)?;
                    let (least, most) = row.range().into_inner();
                    require!(self, value >= least, span, "`{name}` must be greater than zero");
                    require!(
                        self,
                        value <= most,
                        span,
                        "`{name}` is too large: the limit is {most}"
                    );
                    self.choose(row, (row.mode)(value), span)?;
                }
                Tag::LocalSize(axis) | Tag::LocalSizeId(axis) => {
                    require!(
                        self,
                        self.stage.has_workgroups() && direction == In,
                        span,
                        "only the input of a compute, task or mesh shader has a local size"
                    );
                    let (modes, is_size) =
                        (&mut self.glsl.modes, entry.tag == Tag::LocalSize(axis));
                    let earlier = if is_size { &mut modes.sizes } else { &mut modes.ids }
                        [usize::from(axis)]
                    .replace(value);
                    require!(
                        self,
                        value > 0 || !is_size,
                        span,
                        "a local size must be greater than zero"
                    );
                    require!(
                        self,
                        value <= MAX_LOCAL_SIZE || !is_size,
                        span,
                        "the local size is too large: the limit is {MAX_LOCAL_SIZE}"
                    );
                    self.file.has_local_size = true;
                    require!(
                        self,
                        earlier.is_none_or(|earlier| earlier == value),
                        span,
                        "this contradicts an earlier local size"
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn choose(&mut self, row: &ModeRow, mode: Option<Mode>, span: Span) -> Checked {
        self.file.has_vertices |= matches!(
            (self.stage, row.group),
            (Geometry, Group::Input) | (TessControl | Mesh, Group::Vertices)
        );
        if let Some((_, earlier)) =
            self.glsl.modes.chosen.iter().find(|(group, _)| *group == row.group)
        {
            require!(self, *earlier == mode, span, "`{}` contradicts an earlier layout", row.name);
            return Ok(());
        }
        self.glsl.modes.chosen.push((row.group, mode));
        Ok(())
    }

    /// Finds how many vertices the inputs or the outputs of the stage are for. Any of its files may say
    /// that, and after declaring them.
    pub(super) fn count_vertices(&mut self) {
        let (stage, files) = (self.stage, self.files);
        for file in files
            .iter()
            .filter(|file| file.stage == stage && matches!(stage, Geometry | TessControl | Mesh))
        {
            for item in &file.unit.items {
                let ast::Item::Qualify(qualifiers, _) = item else { continue };
                let layouts = qualifiers.iter().filter_map(|one| {
                    if let ast::QualifierKind::Layout(ids) = &one.kind { Some(ids) } else { None }
                });
                for id in layouts.flatten() {
                    let count = match (stage, &*file.unit[id.name].to_ascii_lowercase()) {
                        (TessControl, "vertices") => {
                            id.value.and_then(|value| self.peek_natural(file, value))
                        }
                        (Mesh, name @ ("max_vertices" | "max_primitives")) => {
                            let count = id
                                .value
                                .and_then(|value| self.peek_natural(file, value))
                                .filter(|count| (1..=MAX_EMITTED_VERTICES).contains(count));
                            *if name == "max_vertices" {
                                &mut self.glsl.vertices
                            } else {
                                &mut self.glsl.primitives
                            } = count;
                            continue;
                        }
                        (Geometry, name) if Word::In.is_among(qualifiers) => {
                            INPUTS.iter().find(|input| input.0 == name).map(|input| input.1)
                        }
                        _ => None,
                    };
                    self.glsl.vertices = self
                        .glsl
                        .vertices
                        .or(count.filter(|count| (1..=MAX_PATCH_VERTICES).contains(count)));
                }
            }
        }
    }

    /// Reads an attribute of a function that asks for a mode, and says whether it is one.
    pub(super) fn mode_attribute(&mut self, attribute: &ast::Attribute) -> Checked<bool> {
        let (mode, feature) = match self.text(attribute.path.name) {
            "maximally_reconverges" => (Mode::MaximallyReconverges, Feature::Reconvergence),
            "subgroup_uniform_control_flow" => {
                (Mode::SubgroupUniformControlFlow, Feature::UniformFlow)
            }
            _ => return Ok(false),
        };
        self.need_for(feature, self.text(attribute.path.name), attribute.span)?;
        self.b.header().modes.push(mode);
        Ok(true)
    }

    /// Completes the header, and runs `main`.
    pub fn glsl_entry(&mut self, entry: usize) -> Checked {
        let Function { syntax, result, .. } = self.functions[entry];
        let (name, span) = (self.text(syntax.name.symbol), syntax.name.span);
        require!(
            self,
            result == Type::Void && syntax.parameters.is_empty(),
            span,
            "the entry point must be `void {name}()`"
        );
        let (needed, defaults): (&[_], &[_]) = match self.stage {
            Geometry => (
                &[
                    (Group::Input, "layout(triangles) in;"),
                    (Group::Output, "layout(points) out;"),
                    (Group::Vertices, "layout(max_vertices = 3) out;"),
                ],
                &[(Group::Invocations, Mode::Invocations(1))],
            ),
            TessControl => (&[(Group::Vertices, "layout(vertices = 3) out;")], &[]),
            TessEvaluation => (
                &[(Group::Input, "layout(triangles) in;")],
                &[(Group::Spacing, Mode::SpacingEqual), (Group::Winding, Mode::VertexOrderCcw)],
            ),
            Mesh => (
                &[
                    (Group::Output, "layout(triangles) out;"),
                    (Group::Vertices, "layout(max_vertices = 3) out;"),
                    (Group::Primitives, "layout(max_primitives = 1) out;"),
                ],
                &[],
            ),
            Fragment => (
                &[],
                &[
                    (Group::Interlock, Mode::PixelInterlockOrderedEXT),
                    (Group::EarlyTests, Mode::EarlyFragmentTests),
                ],
            ),
            _ => (&[], &[]),
        };
        let modes = std::mem::take(&mut self.glsl.modes);
        self.all(needed, |this, &(group, example)| {
            require!(
                this,
                modes.has(group),
                span,
                "a {} shader needs a declaration such as `{example}`",
                this.stage
            );
            Ok(())
        })?;
        let has_size = self.stage != Stage::Compute || modes.local_size().is_some();
        require!(
            self,
            has_size || self.goal != Goal::Program,
            span,
            "a compute shader needs a declaration such as `layout(local_size_x = 64) in;`"
        );
        if let Some(span) = modes.later_stream {
            let has_points = modes.chosen.contains(&(Group::Output, Some(Mode::OutputPoints)));
            require!(
                self,
                has_points,
                span,
                "only a shader that emits `points` can use more than one stream"
            );
        }
        let opengl = self.options.glsl.opengl;
        let header = self.b.header();
        header.modes.extend(modes.chosen.iter().filter_map(|(_, mode)| mode.clone()));
        let is_implied = |group| match group {
            Group::Interlock => modes.has_interlock,
            Group::EarlyTests => modes.has(Group::Coverage),
            _ => true,
        };
        let implied = defaults.iter().filter(|&&(group, _)| !modes.has(group) && is_implied(group));
        header.modes.extend(implied.map(|(_, mode)| mode.clone()));
        // The origin of Vulkan's tessellation domain is at the other edge than OpenGL's.
        for mode in header.modes.iter_mut().filter(|_| opengl) {
            match mode {
                Mode::VertexOrderCw => *mode = Mode::VertexOrderCcw,
                Mode::VertexOrderCcw => *mode = Mode::VertexOrderCw,
                _ => {}
            }
        }
        if header.stage.has_workgroups() {
            let [x, y, z] = modes.local_size().unwrap_or([1, 1, 1].map(Length::Fixed));
            header.modes.push(Mode::LocalSize(x, y, z));
        }
        if self.is_called(entry) {
            return self.call_function(entry, None, &[], span).map(drop);
        }
        // With no call here, a shader that has none of its own needs no inlining.
        self.b.absorb(self.functions[entry].func);
        Ok(())
    }
}
