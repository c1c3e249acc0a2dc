//! Basic blocks, the edges between them, and the phis where edges meet.

use crate::internal::*;

/// A block that is not written yet, and the edges that lead to it.
pub(crate) struct Join {
    pub label: Id,
    types: List<TypeId>,
    /// Each predecessor, and the values that it brings.
    edges: Vec<(Id, Vec<Known>)>,
}

impl Emitter<'_> {
    pub(crate) fn open(&mut self, label: Id) {
        self.out.effect(Code::Label, &[label]);
        self.flow.block = Some(label);
    }

    /// Ends the current block, if there is one.
    pub(crate) fn terminate(&mut self, op: Code, operands: &[u32]) {
        if self.flow.block.take().is_some() {
            self.flow
                .loop_merge
                .take()
                .into_iter()
                .for_each(|operands| self.out.effect(Code::LoopMerge, &operands));
            self.out.effect(op, operands);
        }
    }

    /// A block that takes values of `types`. Make it before the code that branches to it.
    pub(crate) fn join(&mut self, types: List<TypeId>) -> Join {
        Join { label: self.out.id(), types, edges: Vec::new() }
    }

    /// What values stand for, in a form that can cross an edge. Dead code carries none.
    pub(crate) fn carry(&mut self, values: &[Value]) -> Result<Vec<Known>> {
        let values = if self.flow.block.is_some() { values } else { &[] };
        let one = |&value: &Value| match self.known.get(value.index()) {
            Some(handle @ Known::Handle(_)) => Ok(handle.clone()),
            _ => self.id(value).map(Known::Id),
        };
        values.iter().map(one).collect()
    }

    /// Notes that the current block will branch to `join`.
    pub(crate) fn edge(&self, join: &mut Join, values: Vec<Known>) {
        join.edges.extend(self.flow.block.map(|from| (from, values)));
    }

    pub(crate) fn branch(&mut self, join: &mut Join, values: Vec<Known>) {
        self.edge(join, values);
        self.terminate(Code::Branch, &[join.label]);
    }

    /// Emits a block, and branches to `join` with what it yields.
    pub(crate) fn block_to(
        &mut self,
        block: Block,
        arguments: Vec<Known>,
        join: &mut Join,
    ) -> Result<()> {
        self.block(block, arguments)?;
        let values = self.carry(&self.program.block(block).results)?;
        self.branch(join, values);
        Ok(())
    }

    /// Opens a merge block. One that nothing reaches ends there, unless it is in a continue
    /// construct, where every path must lead on to the back edge.
    pub(crate) fn merge(&mut self, join: Join) -> Result<Vec<Known>> {
        if join.is_reached() || self.flow.continuing_depth > 0 {
            return self.arrive(join);
        }
        self.open(join.label);
        self.terminate(Code::Unreachable, &[]);
        Ok(Vec::new())
    }

    /// Opens a block, and gives the values that it is entered with.
    pub(crate) fn arrive(&mut self, join: Join) -> Result<Vec<Known>> {
        self.open(join.label);
        (0..join.types.len()).map(|position| self.phi(&join, position)).collect()
    }

    fn phi(&mut self, join: &Join, position: usize) -> Result<Known> {
        let ty = join.types[position];
        // An edge that no run takes brings no values.
        let inputs = join.edges.iter().map(|(from, values)| (*from, values.get(position)));
        let (mut operands, mut handles) = (Vec::new(), Vec::new());
        for (from, input) in inputs {
            match input {
                Some(Known::Handle(handle)) => handles.push(&**handle),
                Some(&Known::Id(id)) => operands.extend([id, from]),
                _ => {
                    if let Known::Id(id) = self.undefined(ty)? {
                        operands.extend([id, from]);
                    }
                }
            }
        }
        let mut ids = operands.iter().step_by(2);
        match operands.first() {
            None if handles.is_empty() => self.undefined(ty),
            None => Ok(Known::Handle(self.merge_handles(&handles, join.label).into())),
            Some(first) if ids.all(|id| id == first) => Ok(Known::Id(*first)),
            Some(_) => {
                let ty = self.ty(ty)?;
                Ok(Known::Id(self.out.value(Code::Phi, ty, &operands)))
            }
        }
    }
}

impl Join {
    pub fn is_reached(&self) -> bool {
        !self.edges.is_empty()
    }
}
