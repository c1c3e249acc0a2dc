//! Prints what surrounds the functions in HLSL.

use super::*;
use crate::Stage;
use crate::layout::{Layout, relaxed_offset};

/// The entry point's parameters, and its copies to and from the static variables behind them.
#[derive(Default)]
struct Signature {
    parameters: Vec<String>,
    before: String,
    after: String,
}

impl Printer<'_> {
    pub(super) fn hlsl(mut self) -> String {
        let mut globals = self.storage();
        let uniforms = self.members(Home::Uniform);
        if !uniforms.is_empty() {
            globals += &format!("cbuffer Uniforms : register(b1) {{ {uniforms}}};\n");
        }
        globals += &self.private_and_shared();
        let (mut signature, mut targets) = (Signature::default(), 0);
        let interface = |home| matches!(home, Home::Input(_) | Home::Output(_) | Home::Id);
        for (id, variable) in self.used(interface) {
            globals += &format!("static {};\n", self.typed(variable.ty, &self.name(id)));
            self.connect(id, &mut signature, &mut targets);
        }
        let threads = match self.program.stage {
            Stage::Compute => format!("[numthreads({}, 1, 1)] ", self.program.invocations),
            _ => String::new(),
        };
        let Signature { parameters, before, after } = signature;
        if parameters.is_empty() {
            self.functions(&format!("{threads}void main()"));
        } else {
            self.functions("void body()");
            let parameters = list(parameters);
            self.functions +=
                &format!("{threads}void main({parameters}) {{ {before}body(); {after}}}\n");
        }
        [self.declarations, globals, self.helpers, self.functions].concat()
    }

    pub(super) fn hlsl_variable(&self, id: usize) -> String {
        let buffer =
            if self.program.variables[id].home == Home::Storage { "memory[0]." } else { "" };
        format!("{buffer}{}", self.name(id))
    }

    fn storage(&mut self) -> String {
        if let Some(&(id, array)) = self.used(|home| home == Home::RuntimeArray).first() {
            let element = self.ty(self.types.part(array.ty, 0));
            return format!("RWStructuredBuffer<{element}> {} : register(u0);\n", self.name(id));
        }
        let members = self.members(Home::Storage);
        if members.is_empty() {
            return members;
        }
        format!(
            "struct Storage {{ {members}}};\nRWStructuredBuffer<Storage> memory : register(u0);\n"
        )
    }

    /// A buffer's members, padded to the offsets that GLSL gives them.
    fn members(&mut self, home: Home) -> String {
        let (mut text, mut end) = (String::new(), 0);
        for (id, member) in self.used(|used| used == home) {
            let (layout, start) = (Layout::of(self.types, member), end);
            let offset = layout.place(member.ty, &mut end);
            if matches!(member.ty, Ty::Vector(_, lanes) if relaxed_offset(start, lanes) != offset) {
                text.extend((start..offset).map(|word| format!("uint pad{id}_{word}; ")));
            }
            text += &self.member(member.ty, &self.name(id), layout.is_row_major());
        }
        text
    }

    /// Adds a variable's parameters. They take locations in order, as the GLSL ones are given.
    fn connect(&mut self, id: usize, signature: &mut Signature, targets: &mut u32) {
        let (variable, name) = (&self.program.variables[id], self.name(id));
        let output = matches!(variable.home, Home::Output(_));
        let semantic = match (variable.home, self.program.stage) {
            (Home::Input(Wire::Clip) | Home::Output(Wire::Clip), _) => "SV_ClipDistance".into(),
            (Home::Input(Wire::Cull) | Home::Output(Wire::Cull), _) => "SV_CullDistance".into(),
            (Home::Output(Wire::Position), _) => "SV_Position".into(),
            (Home::Id, Stage::Compute) => "SV_GroupIndex".into(),
            (Home::Id, _) => "SV_VertexID".into(),
            (Home::Output(_), Stage::Fragment) => {
                let first = *targets;
                *targets += self.types.locations(variable.ty);
                format!("SV_Target{first}")
            }
            _ => format!("USER{id}X"),
        };
        let flat = if self.is_flat(variable) { "nointerpolation " } else { "" };
        let qualifier = if output { "out " } else { flat };
        let mut copies = Vec::new();
        if semantic.ends_with("Distance") {
            // A register holds four distances.
            let count = self.types.count(variable.ty);
            for register in 0..count.div_ceil(4) {
                let (lanes, wire) = ((count - 4 * register).min(4), format!("{name}_{register}"));
                let declared = self.typed(Ty::Vector(Float, lanes), &wire);
                signature.parameters.push(format!("{qualifier}{declared} : {semantic}{register}"));
                copies.extend((4 * register..).zip(&b"xyzw"[..lanes as usize]).map(
                    |(at, &lane)| (format!("{name}[{at}]"), format!("{wire}.{}", char::from(lane))),
                ));
            }
        } else {
            let ty = if variable.home == Home::Id { UINT } else { variable.ty };
            let declared = self.typed(ty, &format!("{name}_"));
            signature.parameters.push(format!("{qualifier}{declared} : {semantic}"));
            copies.push((name.clone(), format!("{name}_")));
        }
        for (held, wire) in copies {
            if output {
                signature.after += &format!("{wire} = {held}; ");
            } else {
                signature.before += &format!("{held} = {wire}; ");
            }
        }
    }
}
