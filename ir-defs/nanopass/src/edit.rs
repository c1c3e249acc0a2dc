//! Going back to code that a builder has already written.

use crate::store::Node;
use crate::*;
use std::any::Any;

impl RawBuilder {
    /// The innermost open block.
    ///
    /// # Panics
    /// If no block is open.
    pub fn current(&self) -> Block {
        *self.open.last().expect("a block is open")
    }

    /// The function that is being defined or edited.
    pub fn current_function(&self) -> Option<Func> {
        self.function
    }

    /// Whether the open block ends in a jump, so that what is added now could never run.
    pub fn has_diverged(&self) -> bool {
        self.open.last().is_some_and(|&block| self.module.shape.blocks[block].diverges)
    }

    /// Opens a block again, to add to its end. Gives what it yielded, for [`close`](Self::close).
    pub fn reopen(&mut self, block: Block) -> Values {
        self.open.push(block);
        if self.open.len() > limits::NESTING {
            self.fail(format!(
                "control flow is nested too deeply: the limit is {}",
                limits::NESTING
            ));
        }
        std::mem::take(&mut self.module.shape.blocks[block].results)
    }

    /// Moves the code of the closed block `front` to the start of another.
    pub(crate) fn prepend(&mut self, front: Block, block: Block) {
        let blocks = &mut self.module.shape.blocks;
        let front = std::mem::take(&mut blocks[front].insts);
        blocks[block].insts.splice(0..0, front);
    }

    /// Removes a block's last instruction, whose results must be unused.
    pub fn pop(&mut self, block: Block) -> Option<Inst> {
        let block = &mut self.module.shape.blocks[block];
        block.diverges = false;
        block.insts.pop()
    }

    /// Empties a block, and gives its instructions for [`put`](Self::put).
    pub fn take(&mut self, block: Block) -> Vec<Inst> {
        let block = &mut self.module.shape.blocks[block];
        block.diverges = false;
        std::mem::take(&mut block.insts)
    }

    /// Adds an instruction that is in no block to the open one.
    pub fn put(&mut self, inst: Inst) {
        let diverges = self.op(inst).diverges(&self.module);
        self.append(inst, diverges);
    }

    /// Moves the code of a closed block with no parameters to the open one, and gives its results.
    pub fn unnest(&mut self, block: Block) -> List<Value> {
        self.take(block).into_iter().for_each(|inst| self.put(inst));
        std::mem::take(&mut self.module.shape.blocks[block].results)
    }

    /// Moves the code and the locals of a function with no parameters to the open block.
    pub fn absorb(&mut self, func: Func) {
        let function = &mut self.module.shape.functions[func];
        let (body, locals) = (function.body, std::mem::take(&mut function.locals));
        self.unnest(body);
        match self.function {
            Some(own) => self.module.shape.functions[own].locals.extend(locals),
            None => self.fail_internally("a function is absorbed outside any other"),
        }
    }

    /// Lets `change` replace an instruction's operands with others of the same types.
    pub fn change_operands(&mut self, inst: Inst, change: &mut dyn FnMut(IdMut<'_>)) {
        self.module.shape.op_mut(inst).visit_mut(change);
    }

    /// A variable's form, if it is a `D`, open to any change that keeps its type.
    pub fn variable_mut<D: Declaration>(&mut self, var: Var) -> Option<&mut D> {
        (&mut *self.module.shape.variables.get_mut(var)?.form as &mut dyn Any).downcast_mut()
    }

    /// Stores a copy of an instruction's form, for an instruction that is yet to be added.
    pub(crate) fn repeat(&mut self, inst: Inst) -> (Node, &mut (dyn Operation + 'static)) {
        let shape = &mut self.module.shape;
        let node = shape.ops.repeat(shape.insts[inst].node);
        (node, shape.ops.get_mut(node))
    }

    /// Adds a copy of an instruction with one result and no blocks, after `change` edits it.
    pub fn copy(&mut self, inst: Inst, change: &mut dyn FnMut(IdMut<'_>)) -> Def {
        let (op, form) = self.repeat(inst);
        form.visit_mut(change);
        let is_place = self.results(inst).any(|def| self.is_place(def));
        let copy = self.add_op(op, is_place);
        copy.and_then(|copy| self.results(copy).next()).unwrap_or_else(crate::ids::dangling)
    }
}
