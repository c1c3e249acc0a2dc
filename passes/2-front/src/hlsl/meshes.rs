//! Mesh and amplification shaders.

use super::signature::End;
use crate::internal::*;
use crate::limits::MAX_EMITTED_VERTICES;

const TOPOLOGIES: [(&str, (Mode, BuiltIn)); 3] = [
    ("point", (Mode::OutputPoints, BuiltIn::PrimitivePointIndices)),
    ("line", (Mode::OutputLines, BuiltIn::PrimitiveLineIndices)),
    ("triangle", (Mode::OutputTriangles, BuiltIn::PrimitiveTriangleIndices)),
];

impl Checker<'_> {
    /// The modes of a mesh shader, from its topology and the lengths of its outputs.
    pub(super) fn mesh_modes(&mut self, entry: usize) -> Checked<Vec<Mode>> {
        let (parameters, span) =
            (self.functions[entry].parameters.clone(), self.functions[entry].syntax.name.span);
        let [vertices, indices, primitives] = [Word::Vertices, Word::Indices, Word::Primitives]
            .map(|word| {
                parameters
                    .iter()
                    .find(|one| one.qualifiers.has(word))
                    .and_then(|one| self.types.array(one.ty)?.1.count())
            });
        require!(
            self,
            primitives.is_none() || primitives == indices,
            span,
            "the `primitives` and the `indices` of a mesh must be as many"
        );
        let (topology, _) = self.chosen_attribute(entry, "outputtopology", &TOPOLOGIES)?;
        Ok(vec![
            topology,
            Mode::OutputVertices(vertices.unwrap_or(1)),
            Mode::OutputPrimitives(indices.unwrap_or(1)),
        ])
    }

    /// The output that a parameter is, if it is the `vertices`, the `indices` or the `primitives` of a mesh.
    pub(super) fn mesh_output(
        &mut self,
        entry: usize,
        name: &str,
        parameter: &Parameter,
    ) -> Checked<Option<End>> {
        let (&Parameter { ty, span, .. }, mut qualifiers) =
            (parameter, parameter.qualifiers.clone());
        let Some(word) = [Word::Vertices, Word::Indices, Word::Primitives]
            .into_iter()
            .find(|&word| qualifiers.has(word))
        else {
            return Ok(None);
        };
        require!(
            self,
            self.stage == Stage::Mesh && parameter.passing == Passing::Out,
            span,
            "`{word}` is for an `out` parameter of a mesh shader"
        );
        let Some((element, count @ ..=MAX_EMITTED_VERTICES)) =
            self.types.array(ty).and_then(|(element, length)| Some((element, length.count()?)))
        else {
            return fail!(
                self,
                span,
                "the `{word}` of a mesh are an array of at most {MAX_EMITTED_VERTICES}"
            );
        };
        match word {
            Word::Indices => qualifiers.set(
                Tag::BuiltIn(self.chosen_attribute(entry, "outputtopology", &TOPOLOGIES)?.1),
                0,
                span,
                None,
            ),
            Word::Primitives => qualifiers.set(Word::PerPrimitive, 0, span, None),
            _ => {}
        }
        self.end(name, element, &qualifiers, Some(count), span).map(|(end, _)| Some(end))
    }

    /// Whether a shared variable is the one payload that every `DispatchMesh` hands on, so that it needs no copy.
    pub(super) fn is_dispatched(&mut self, name: ast::Name) -> bool {
        let (unit, names) = (self.unit, self.names);
        let only = self.hlsl.dispatched.get_or_insert_with(|| {
            let payload = |expr: &ast::Expr| match expr.kind {
                ExprKind::Call(path, arguments) if &unit[path.name] == "DispatchMesh" => {
                    Some(match unit[*unit[arguments].last()?].kind {
                        ExprKind::Name(path) => names.meaning(path.at),
                        _ => None,
                    })
                }
                _ => None,
            };
            unit.expressions()
                .iter()
                .filter_map(payload)
                .reduce(|one, other| one.filter(|_| one == other))
                .flatten()
        });
        only.is_some() && *only == names.meaning(name.at)
    }

    /// `SetMeshOutputCounts` or `DispatchMesh`.
    pub(super) fn mesh_call(&mut self, site: &mut Site) -> Checked<Term> {
        let op = if site.name == "DispatchMesh" {
            DriverOp::EmitMeshTasks
        } else {
            DriverOp::SetMeshOutputs
        };
        let operands = self.driver_operands(site, op.signature().operands)?;
        let given =
            (op == DriverOp::EmitMeshTasks).then(|| self.next_argument(site)).transpose()?;
        if !self.is_in_stage(op.signature().stages, site.name, site.span)? {
            return Ok(Term::void(site.span));
        }
        if let Some(given) = given {
            self.b.emit(Barrier { wait: true, shared: true, ..Barrier::default() });
            let is_payload = matches!(given.held, Held::Place(place, _) if place.as_var().is_some_and(|var| self.b.variable_as::<Payload>(var).is_some()));
            if !is_payload {
                let copy = self.payload_like(PayloadClass::Task, "payload", given)?;
                self.assign(copy, given)?;
            }
        }
        self.b.emit(DriverCall { op, operands, payload: None });
        Ok(Term::void(site.span))
    }
}
