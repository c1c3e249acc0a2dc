//! Basic blocks, the edges between them, and the phis where edges meet.

use crate::internal::*;

/// A block that is not written yet, and the edges that lead to it.
pub(crate) struct Join {
    pub label: Id,
    types: List<TypeId>,
    /// Each predecessor, and the values that it brings.
    edges: Vec<(Id, Vec<Id>)>,
}

impl Emitter<'_> {
    pub(crate) fn open(&mut self, label: Id) {
        self.out.effect(Code::Label, &[label]);
        self.flow.block = Some(label);
    }

    /// Ends the current block, if there is one.
    pub(crate) fn terminate(&mut self, op: Code, operands: &[u32]) {
        if self.flow.block.take().is_some() {
            if let Some(operands) = self.flow.loop_merge.take() {
                self.out.effect(Code::LoopMerge, &operands);
                self.flow.continue_operands.push(self.out.code.words.len() - 2);
            }
            self.out.effect(op, operands);
        }
    }

    /// A block that takes values of `types`. Make it before the code that branches to it.
    pub(crate) fn join(&mut self, types: List<TypeId>) -> Join {
        Join { label: self.out.id(), types, edges: Vec::new() }
    }

    /// The ids of the values that cross an edge. Dead code carries none.
    pub(crate) fn carry(&mut self, values: &[Value]) -> Result<Vec<Id>> {
        let values = if self.flow.block.is_some() { values } else { &[] };
        values.iter().map(|&value| self.id(value)).collect()
    }

    /// Notes that the current block will branch to `join`.
    pub(crate) fn edge(&self, join: &mut Join, values: Vec<Id>) {
        join.edges.extend(self.flow.block.map(|from| (from, values)));
    }

    pub(crate) fn branch(&mut self, join: &mut Join, values: Vec<Id>) {
        self.edge(join, values);
        self.terminate(Code::Branch, &[join.label]);
    }

    /// Emits a block, and branches to `join` with what it yields.
    pub(crate) fn block_to(
        &mut self,
        block: Block,
        arguments: Vec<Id>,
        join: &mut Join,
    ) -> Result<()> {
        self.block(block, arguments)?;
        let values = self.carry(&self.program.block(block).results)?;
        self.branch(join, values);
        Ok(())
    }

    /// Opens a merge block. One that nothing reaches ends there, unless it is in a continue
    /// construct, where every path must lead on to the back edge.
    pub(crate) fn merge(&mut self, join: Join) -> Result<Vec<Id>> {
        if join.is_reached() || self.flow.continuing_depth > 0 {
            return self.arrive(join);
        }
        self.open(join.label);
        self.terminate(Code::Unreachable, &[]);
        Ok(Vec::new())
    }

    /// Opens a block, and gives the values that it is entered with.
    pub(crate) fn arrive(&mut self, join: Join) -> Result<Vec<Id>> {
        self.open(join.label);
        (0..join.types.len()).map(|position| self.phi(&join, position)).collect()
    }

    fn phi(&mut self, join: &Join, position: usize) -> Result<Id> {
        let (ty, mut operands) = (join.types[position], Vec::new());
        for (from, values) in &join.edges {
            // An edge that no run takes brings no values.
            let input = values.get(position).map_or_else(|| self.undefined(ty), |&id| Ok(id))?;
            operands.extend([input, *from]);
        }
        match operands.first() {
            None => self.undefined(ty),
            Some(first) if operands.iter().step_by(2).all(|id| id == first) => Ok(*first),
            Some(_) => self.ty(ty).map(|ty| self.out.value(Code::Phi, ty, &operands)),
        }
    }
}

impl Join {
    pub fn is_reached(&self) -> bool {
        !self.edges.is_empty()
    }
}
