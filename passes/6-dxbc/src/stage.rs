//! Inputs and outputs, and the instructions that deal with the stage.

use crate::code::Subscript;
use crate::emitter::Phase;
use crate::internal::*;
use crate::operands::Source;
use crate::signature::{Home, Side};
use std::ops::Range;

/// One register of an input or an output, as an operand names it.
struct Row {
    operand: Operand,
    first: u8,
    lanes: u8,
}

instruction!(ReadRow, |e, &ReadRow { ref rows, vertex, row }| {
    let (to, vertex) = (e.destination()?, [Index { base: 0, plus: Some(vertex) }]);
    let (Source::Register(mut operand, lanes), Some(&Home::Rows(side, Range { start, .. }))) =
        (e.read_input(rows[0], &vertex, &to.order())?, e.interface.home(rows[0]))
    else {
        return Err(e.ill_formed("expected inputs in registers"));
    };
    e.interface.note(side, start..start + rows.len(), &[], true, false);
    operand.indices[1].1 = Some(Box::new(e.scalar(row)?));
    e.add_move(to.operand, Source::Register(operand, lanes).in_order());
    Ok(())
});

impl Emitter<'_> {
    /// Finds a register and notes the use of its `lanes`. An array may be longer than the stage has use for.
    fn row(
        &mut self,
        var: Var,
        indices: &[Index],
        lanes: &[u8],
        is_write: bool,
    ) -> Result<Option<Row>> {
        let (name, vertices) = (self.p.name(var), usize::from(self.interface.is_per_vertex(var)));
        let (vertex, indices) = indices.split_at(vertices.min(indices.len()));
        let (side, rows) = match self.interface.home(var) {
            Some(Home::Rows(side, rows)) => (*side, rows.clone()),
            Some(&Home::Special(special)) => {
                self.interface.note_special(special, lanes);
                return Ok(Some(Row { operand: special.operand(), first: 0, lanes: 4 }));
            }
            None => return Err(self.error(format!("`{name}` is not supported on Direct3D"))),
        };
        let Index { base, plus } = self.flat_index(var, indices, vertices)?;
        // A range that code indexes has at least two registers, and no system value.
        let (base, plus) = if plus.is_some() && rows.len() == 1 { (0, None) } else { (base, plus) };
        let is_system =
            self.interface.elements(side)[rows.clone()].iter().any(|of| of.system.is_some());
        if plus.is_some() && is_system {
            return Err(
                self.error(format!("Direct3D cannot index the system value `{name}` at run time"))
            );
        }
        let used = if plus.is_some() {
            rows.clone()
        } else {
            (rows.start + base as usize).min(rows.end)
                ..(rows.start + base as usize + 1).min(rows.end)
        };
        let Some(element) =
            self.interface.elements(side).get(used.start).filter(|_| !used.is_empty())
        else {
            return Ok(None);
        };
        let precision = element.precision;
        let (register, first, count) =
            (element.register + plus.map_or(0, |_| base), element.first, element.lanes);
        self.interface.note(side, used, lanes, plus.is_some(), is_write);
        let file = match (side, self.header.stage, is_write) {
            (.., true) => File::OUTPUT,
            (Side::Input, Stage::TessEvaluation, _) => File::INPUT_POINT,
            (Side::Input, ..) if self.phase == Phase::Patch => File::INPUT_POINT,
            (Side::Input, ..) => File::INPUT,
            (Side::Output, ..) if self.phase == Phase::Patch => File::OUTPUT_POINT,
            (Side::Patch, Stage::TessEvaluation, _) => File::PATCH,
            _ => return Err(self.error(format!("Direct3D cannot read the output `{name}` here"))),
        };
        let mut operand = Operand { precision, ..Operand::new(file, &[]) };
        for &vertex in vertex.iter().filter(|_| !is_write) {
            operand.indices.push(self.subscript(vertex)?);
        }
        let Subscript(_, plus) = self.subscript(Index { base, plus })?;
        operand.indices.push(Subscript(register, plus));
        Ok(Some(Row { operand, first, lanes: count }))
    }

    /// The row that some indices lead to. Only the last may be computed.
    fn flat_index(&self, var: Var, indices: &[Index], skipped: usize) -> Result<Index> {
        let arrays = std::iter::successors(self.p.array(self.p.type_at(var)), |&(element, _)| {
            self.p.array(element)
        });
        indices.iter().zip(arrays.skip(skipped)).try_fold(
            Index { base: 0, plus: None },
            |outer, (index, (_, length))| {
                if outer.plus.is_some() {
                    return Err(
                        self.error("on Direct3D, only the last index of an input can be computed")
                    );
                }
                let start = outer.base.saturating_mul(length.count().unwrap_or(1));
                Ok(Index { base: start.saturating_add(index.base), ..*index })
            },
        )
    }

    pub(crate) fn read_input(
        &mut self,
        var: Var,
        indices: &[Index],
        lanes: &[u8],
    ) -> Result<Source> {
        let zeros = Source::Words(List::from_elem(0, lanes.len()));
        match self.p.variable_as::<Varying>(var).map(|varying| varying.port.link) {
            Some(Link::BuiltIn(BuiltIn::InvocationId)) if self.phase == Phase::Patch => {
                return Ok(zeros);
            }
            Some(Link::BuiltIn(BuiltIn::FragCoord)) if !self.header.hlsl && lanes.contains(&3) => {
                return Err(self.error(
                    "`gl_FragCoord.w` is not supported on Direct3D, which has its reciprocal",
                ));
            }
            _ => {}
        }
        let Some(Row { operand, first, lanes: count }) = self.row(var, indices, lanes, false)?
        else {
            return Ok(zeros);
        };
        Ok(Source::Register(
            operand,
            lanes.iter().map(|&lane| first + lane.min(count - 1)).collect(),
        ))
    }

    /// The register, and the component for each lane that the output has.
    pub(crate) fn write_output(
        &mut self,
        var: Var,
        indices: &[Index],
        lanes: &[u8],
    ) -> Result<(Operand, List<Option<u8>>)> {
        let nowhere = Row { operand: Operand::new(File::NULL, &[]), first: 0, lanes: 0 };
        let row = self.row(var, indices, lanes, true)?.unwrap_or(nowhere);
        Ok((
            row.operand,
            lanes.iter().map(|&lane| (lane < row.lanes).then_some(row.first + lane)).collect(),
        ))
    }
}

instruction!(DiscardIf, |e, form| e.add_test("discard", 13, form.condition, true));

instruction!(Derivative, |e, &Derivative { axis, value, grain }| {
    let step = match axis {
        Axis::X => 0,
        Axis::Y => 1,
        Axis::Width => return Err(e.ill_formed("a width is not written out")),
    };
    let opcode = match grain {
        None if e.options.model < Model::Sm5 => 11 + step,
        None | Some(Grain::Coarse) => 122 + 2 * step,
        Some(Grain::Fine) => 123 + 2 * step,
    };
    grain.map_or(Ok(()), |_| e.needs(Model::Sm5, "a coarse or fine derivative"))?;
    let (to, from) = (e.destination()?, e.source(value)?);
    e.add("deriv", opcode, [to.operand.clone(), to.align(&from)]);
    Ok(())
});

instruction!(Interpolate, |e, &Interpolate { place, position, lane }| {
    let (name, opcode, sample) = match position {
        Position::Centroid => ("eval_centroid", 205, None),
        Position::Sample(sample) => ("eval_sample_index", 204, Some(e.scalar(sample)?)),
        Position::Offset(_) => return Err(e.ill_formed("an offset is not in sixteenths")),
    };
    e.interpolate((name, opcode), place, lane, sample)
});

instruction!(Snapped, |e, &Snapped { place, sixteenths, lane }| {
    let offset = e.in_order(sixteenths)?;
    e.interpolate(("eval_snapped", 203), place, lane, Some(offset))
});

instruction!(EmitVertex, |e, form| e.add_to_stream("emit", [19, 117], form.stream));
instruction!(EndPrimitive, |e, form| e.add_to_stream("cut", [9, 118], form.stream));

impl Emitter<'_> {
    fn interpolate(
        &mut self,
        (name, opcode): (&'static str, u32),
        place: Place,
        lane: Option<Value>,
        position: Option<Operand>,
    ) -> Result<()> {
        let lanes = match lane.map(|lane| self.source(lane)).transpose()? {
            None => (0..self.p.words(self.p.type_at(place)) as u8).collect(),
            Some(Source::Words(lane)) if lane[0] < 4 => vec![lane[0] as u8],
            Some(_) => return Err(self.error("Direct3D needs a constant component to interpolate")),
        };
        let (to, input) = (self.destination()?, self.read(place, &lanes)?);
        let operands = [to.operand.clone(), to.align(&input)].into_iter().chain(position);
        self.add(name, opcode, operands.collect::<Vec<_>>());
        Ok(())
    }

    /// Shader model 5 names the stream, with an opcode of its own.
    fn add_to_stream(
        &mut self,
        name: &'static str,
        [old, new]: [u32; 2],
        stream: Option<u32>,
    ) -> Result<()> {
        let stream = stream.unwrap_or(0);
        self.last_stream = self.last_stream.max(stream);
        match (self.options.model < Model::Sm5, stream) {
            (true, 0) => self.add(name, old, []),
            (true, _) => return self.needs(Model::Sm5, "a second stream"),
            (false, _) => self.add(name, new, [Operand::new(File::STREAM, &[stream])]),
        }
        Ok(())
    }
}
