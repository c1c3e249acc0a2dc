//! Hull shaders, which have one function for a control point and one for the patch.

use super::entry::Ends;
use super::stages::{DOMAINS, PATCH_LIMIT};
use crate::internal::*;

/// Each with whether the factors are first rounded up to powers of two.
const PARTITIONINGS: [(&str, (Mode, bool)); 4] = [
    ("integer", (Mode::SpacingEqual, false)),
    ("fractional_even", (Mode::SpacingFractionalEven, false)),
    ("fractional_odd", (Mode::SpacingFractionalOdd, false)),
    ("pow2", (Mode::SpacingEqual, true)),
];

const TOPOLOGIES: [(&str, Option<Mode>); 4] = [
    ("point", Some(Mode::PointMode)),
    ("line", None),
    ("triangle_cw", Some(Mode::VertexOrderCw)),
    ("triangle_ccw", Some(Mode::VertexOrderCcw)),
];

impl Checker<'_> {
    /// Sets the modes, and gives the number of control points and the function for the patch.
    fn hull_attributes(&mut self, entry: usize) -> Checked<(u32, usize)> {
        let span = self.functions[entry].syntax.name.span;
        let domain = self.chosen_attribute(entry, "domain", &DOMAINS);
        let spacing = self.chosen_attribute(entry, "partitioning", &PARTITIONINGS);
        let topology = self.chosen_attribute(entry, "outputtopology", &TOPOLOGIES);
        let count = self.numbered_attribute(entry, "outputcontrolpoints", 0..=PATCH_LIMIT);
        let (name, name_span) = self.string_attribute(entry, "patchconstantfunc")?;
        let (domain, (spacing, pow2), topology, count) = (domain?, spacing?, topology?, count?);
        let fits =
            topology == Some(Mode::PointMode) || (domain == Mode::Isolines) == topology.is_none();
        require!(self, fits, span, "the `outputtopology` does not suit the `domain`");
        let max_factor = self.max_factor(entry)?;
        self.b.header().patches =
            Some(Patches { inputs: None, outputs: Some(count), max_factor, pow2 });
        let modes = [domain, spacing, Mode::OutputVertices(count.max(1))];
        self.b.header().modes.extend(modes.into_iter().chain(topology));
        let is_it = |function: &Function| {
            &self.unit[function.syntax.name] == name
                && function.owner.is_none()
                && function.syntax.body.is_some()
        };
        let Some(constants) =
            self.functions.iter().rposition(is_it).filter(|&found| found != entry)
        else {
            return fail!(self, name_span, "there is no function called `{name}` for the patch");
        };
        self.needs().calls.push((constants, name_span));
        Ok((count, constants))
    }

    /// The argument of `maxtessfactor`, if the entry point has one.
    fn max_factor(&mut self, entry: usize) -> Checked<Option<Literal>> {
        if self.attribute_of(entry, "maxtessfactor").is_none() {
            return Ok(None);
        }
        let [argument] = self.needed_attribute(entry, "maxtessfactor")?;
        let (_, value) = self
            .block(|this| this.rvalue(argument).and_then(|term| this.convert(term, F32.into())));
        let limit =
            self.known_scalar(value?).filter(|limit| (1.0..=64.0).contains(&limit.number()));
        require!(
            self,
            limit.is_some(),
            self.unit[argument].span,
            "`maxtessfactor` takes a constant from 1 to 64"
        );
        Ok(limit)
    }

    /// A function's `InputPatch` or `OutputPatch`.
    fn patch(&self, function: usize, direction: Direction) -> Option<Parameter> {
        self.functions[function]
            .parameters
            .iter()
            .find(|one| one.qualifiers.has(Tag::Patch(direction)))
            .cloned()
    }

    pub(super) fn hull_entry(&mut self, entry: usize) -> Checked {
        let (span, result) = (self.functions[entry].syntax.name.span, self.functions[entry].result);
        let (count, constants) = self.hull_attributes(entry)?;
        self.all([entry, constants], Self::one_patch_of_each_kind)?;
        if let Some(patch) = self.patch(entry, Direction::Out) {
            return fail!(
                self,
                patch.span,
                "only the function for the patch can take an `OutputPatch`"
            );
        }
        if let [Some(one), Some(other)] =
            [entry, constants].map(|function| self.patch(function, Direction::In))
        {
            require!(
                self,
                one.ty == other.ty,
                other.span,
                "this must be the `{}` that the entry point takes",
                self.show(one.ty)
            );
        }
        require!(
            self,
            (count == 0) == (result == Type::Void),
            span,
            "a hull shader returns a control point just if it has some"
        );
        let made = self.patch(constants, Direction::Out);
        if let Some(made) = &made {
            let fits = self.types.array(made.ty) == Some((result, Length::Fixed(count)));
            require!(
                self,
                fits,
                made.span,
                "this must hold the {count} control points that the entry point returns"
            );
        }

        let (mut ends, mut own) =
            (Ends::default(), self.end("id", U32.into(), &Qualifiers::default(), None, span)?);
        own.0.parts[0].semantic = Some(("SV_OUTPUTCONTROLPOINTID".into(), 0));
        ends.inputs.push(own);
        let points = self.plan(entry, Some(count), &mut ends);
        require!(
            self,
            ends.outputs.len() <= usize::from(count > 0),
            span,
            "outputs other than the result are not supported in a hull shader's entry point"
        );
        let (points, patch) = (points?, self.plan(constants, None, &mut ends)?);
        let connections = self.connect_all(ends)?;
        let own = self.receive(&connections.inputs[0], Vec::new(), None, span)?;
        let own = self.read(own)?;
        let point = self.call_planned(&points, &connections, None)?;
        points
            .result
            .map(|at| self.send(&connections.outputs[at], Some(own), point))
            .transpose()?;

        let reads_points = made.is_some();
        let (body, outcome) = self.block(|this| {
            let made = made
                .and(points.result)
                .map(|at| this.receive(&connections.outputs[at], Vec::new(), None, span))
                .transpose()?;
            let result = this.call_planned(&patch, &connections, made)?;
            patch.result.map(|at| this.send(&connections.outputs[at], None, result)).transpose()
        });
        self.b.emit(first::PatchConstants { point: own, reads_points, body });
        outcome.map(drop)
    }
}
