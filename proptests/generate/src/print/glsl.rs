//! Prints what surrounds the functions in GLSL.

use super::*;
use crate::Stage;
use crate::layout::Layout;

fn built_in(home: Home) -> Option<&'static str> {
    let (Home::Input(wire) | Home::Output(wire)) = home else { return None };
    match wire {
        Wire::Location => None,
        Wire::Position => Some("gl_Position"),
        Wire::Clip => Some("gl_ClipDistance"),
        Wire::Cull => Some("gl_CullDistance"),
    }
}

impl Printer<'_> {
    pub(super) fn glsl(mut self) -> String {
        let count = self.program.invocations;
        let mode = match self.program.stage {
            Stage::Compute => format!("layout(local_size_x = {count}) in;\n"),
            Stage::TessControl => format!("layout(vertices = {count}) out;\n"),
            Stage::Geometry => {
                "layout(triangles) in; layout(line_strip, max_vertices = 8) out;\n".into()
            }
            Stage::Vertex | Stage::Fragment => String::new(),
        };
        let globals = [
            self.block(
                "std430, binding = 0",
                "buffer Storage",
                &[Home::Storage, Home::RuntimeArray],
            ),
            self.block("std140, binding = 1", "uniform Uniforms", &[Home::Uniform]),
            self.built_ins("in", Home::Input),
            self.built_ins("out", Home::Output),
            self.varyings("in", &[Home::Input(Wire::Location)]),
            self.varyings("out", &[Home::Output(Wire::Location), Home::Patch]),
            self.private_and_shared(),
        ];
        self.functions("void main()");
        let Self { declarations, helpers, functions, .. } = self;
        format!("#version 450\n{mode}{declarations}{}{helpers}{functions}", globals.concat())
    }

    /// A variable, or one of its elements.
    pub(super) fn glsl_variable(&self, id: usize, index: Option<&str>) -> String {
        let home = self.program.variables[id].home;
        let index = index.map_or(String::new(), |index| format!("[{index}]"));
        match (built_in(home), home, self.program.stage) {
            (Some(name), _, _) if self.program.is_per_vertex(home) => {
                let array = if matches!(home, Home::Input(_)) { "gl_in" } else { "gl_out" };
                format!("{array}{index}.{name}")
            }
            (Some(name), _, _) => format!("{name}{index}"),
            (_, Home::Id, Stage::Compute) => "gl_LocalInvocationIndex".into(),
            (_, Home::Id, Stage::Vertex) => "gl_VertexIndex".into(),
            (_, Home::Id, _) => "gl_InvocationID".into(),
            _ => self.name(id) + &index,
        }
    }

    fn block(&mut self, layout: &str, head: &str, homes: &[Home]) -> String {
        let mut members = String::new();
        for (id, member) in self.used(|home| homes.contains(&home)) {
            let ordered = self.types.has_matrix(member.ty);
            if ordered && Layout::of(self.types, member).is_row_major() {
                members += "layout(row_major) ";
            }
            members += &(self.unsized_if(member.home == Home::RuntimeArray, id) + "; ");
        }
        if members.is_empty() {
            members
        } else {
            format!("layout({layout}) {head} {{ {members}}};\n")
        }
    }

    /// Declares a variable, perhaps without its outer length.
    fn unsized_if(&mut self, open: bool, id: usize) -> String {
        let (ty, name) = (self.program.variables[id].ty, self.name(id));
        if open {
            self.typed(self.types.part(ty, 0), &(name + "[]"))
        } else {
            self.typed(ty, &name)
        }
    }

    /// The type that a variable has at one vertex.
    fn at_vertex(&self, &Variable { home, ty, .. }: &Variable) -> Ty {
        if self.program.is_per_vertex(home) { self.types.part(ty, 0) } else { ty }
    }

    /// Gives the clip and cull distances their sizes.
    fn built_ins(&mut self, direction: &str, home: fn(Wire) -> Home) -> String {
        if self.used(|used| used == home(Wire::Clip) || used == home(Wire::Cull)).is_empty() {
            return String::new();
        }
        let mut members = Vec::new();
        for (_, variable) in
            self.used(|used| [Wire::Position, Wire::Clip, Wire::Cull].map(home).contains(&used))
        {
            let ty = self.at_vertex(variable);
            members.extend(built_in(variable.home).map(|name| self.typed(ty, name) + ";"));
        }
        if self.program.stage == Stage::Fragment {
            return members.iter().map(|member| format!("in {member}\n")).collect();
        }
        let arrayed = self.program.is_per_vertex(home(Wire::Clip));
        let array = if arrayed { format!(" gl_{direction}[]") } else { String::new() };
        format!("{direction} gl_PerVertex {{ {} }}{array};\n", members.join(" "))
    }

    fn varyings(&mut self, direction: &str, homes: &[Home]) -> String {
        let (mut text, mut location) = (String::new(), 0);
        for (id, variable) in self.used(|home| homes.contains(&home)) {
            let qualifier = match variable.home {
                Home::Patch => "patch ",
                _ if self.is_flat(variable) => "flat ",
                _ => "",
            };
            let declared = self.unsized_if(self.program.is_per_vertex(variable.home), id);
            text += &format!("layout(location = {location}) {qualifier}{direction} {declared};\n");
            location += self.types.locations(self.at_vertex(variable));
        }
        text
    }

    pub(super) fn is_flat(&self, &Variable { home, ty, .. }: &Variable) -> bool {
        (self.program.stage, home) == (Stage::Fragment, Home::Input(Wire::Location))
            && (self.types.holds(ty, Int) || self.types.holds(ty, Uint))
    }
}
