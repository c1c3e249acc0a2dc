//! The instructions of a program in any IR.
//!
//! Each form has a table of its own, and an instruction is a row in one. So nothing here depends on
//! which forms an IR has, an instruction takes no more room than its form, and all of this is
//! compiled once.

use crate::{Form, FormInfo, Operation};
use std::any::Any;

/// Where an instruction's form is kept.
#[derive(Clone, Copy)]
pub struct Node {
    /// The [number](FormInfo::number) of its form.
    pub(crate) form: u32,
    row: u32,
}

/// All the instructions of one form.
trait Table: Any + Send + Sync {
    fn info(&self) -> &'static FormInfo;
    fn get(&self, row: u32) -> &dyn Operation;
    fn get_mut(&mut self, row: u32) -> &mut dyn Operation;
    fn rows(&self) -> u32;
    /// Adds a copy of a row to this table.
    fn repeat(&mut self, row: u32) -> Node;
    /// Adds a copy of a row to another store.
    fn copy_row<'a>(&self, row: u32, store: &'a mut Store) -> (Node, &'a mut dyn Operation);
}

impl<F: Form + Operation> Table for Vec<F> {
    fn info(&self) -> &'static FormInfo {
        F::INFO
    }
    fn get(&self, row: u32) -> &dyn Operation {
        &self[row as usize]
    }
    fn get_mut(&mut self, row: u32) -> &mut dyn Operation {
        &mut self[row as usize]
    }
    fn rows(&self) -> u32 {
        self.len() as u32
    }
    fn repeat(&mut self, row: u32) -> Node {
        self.push(self[row as usize].clone());
        Node { form: F::INFO.number(), row: self.len() as u32 - 1 }
    }
    fn copy_row<'a>(&self, row: u32, store: &'a mut Store) -> (Node, &'a mut dyn Operation) {
        // A pass that carries one instruction of a form over is likely to carry the rest.
        let (node, form) = store.add(self[row as usize].clone(), self.len() - row as usize);
        (node, form)
    }
}

/// A table for each form that is used, by the form's number.
#[derive(Default)]
pub struct Store(Vec<Option<Box<dyn Table>>>);

impl Store {
    /// Adds a form. If it is the first of its kind, its table gets room for `expected` rows.
    #[inline(never)]
    pub(crate) fn add<F: Form + Operation>(&mut self, form: F, expected: usize) -> (Node, &mut F) {
        let number = F::INFO.number();
        let table = self.table_of(number, expected, |rows| Box::new(Vec::<F>::with_capacity(rows)));
        let rows: &mut Vec<F> =
            (table as &mut dyn Any).downcast_mut().expect("each form has a number of its own");
        (Node { form: number, row: rows.len() as u32 }, rows.push_mut(form))
    }

    #[inline]
    fn table_of(
        &mut self,
        number: u32,
        rows: usize,
        new: fn(usize) -> Box<dyn Table>,
    ) -> &mut dyn Table {
        if !matches!(self.0.get(number as usize), Some(Some(_))) {
            self.start(number, rows, new);
        }
        self.table_mut(Node { form: number, row: 0 })
    }

    #[cold]
    #[inline(never)]
    fn start(&mut self, number: u32, rows: usize, new: fn(usize) -> Box<dyn Table>) {
        self.0.resize_with(FormInfo::count(), || None);
        self.0[number as usize] = Some(new(rows));
    }

    #[inline]
    fn table(&self, node: Node) -> &dyn Table {
        self.0[node.form as usize].as_deref().expect("a node is of this store")
    }

    #[inline]
    fn table_mut(&mut self, node: Node) -> &mut dyn Table {
        self.0[node.form as usize].as_deref_mut().expect("a node is of this store")
    }

    #[inline]
    pub(crate) fn get(&self, node: Node) -> &(dyn Operation + 'static) {
        self.table(node).get(node.row)
    }

    #[inline]
    pub(crate) fn get_as<F: Form>(&self, node: Node) -> Option<&F> {
        F::INFO.has_number(node.form).then_some(())?;
        Some(&(self.table(node) as &dyn Any).downcast_ref::<Vec<F>>()?[node.row as usize])
    }

    pub(crate) fn get_mut(&mut self, node: Node) -> &mut (dyn Operation + 'static) {
        self.table_mut(node).get_mut(node.row)
    }

    /// Adds a copy of one of its own forms.
    pub(crate) fn repeat(&mut self, node: Node) -> Node {
        self.table_mut(node).repeat(node.row)
    }

    /// Adds a copy of one of its forms to `other`.
    #[inline]
    pub(crate) fn copy_to<'a>(
        &self,
        node: Node,
        other: &'a mut Store,
    ) -> (Node, &'a mut dyn Operation) {
        self.table(node).copy_row(node.row, other)
    }

    pub(crate) fn has(&self, form: &FormInfo) -> bool {
        matches!(self.0.get(form.number() as usize), Some(Some(_)))
    }

    /// The forms that it has ever been given.
    pub(crate) fn forms(&self) -> impl Iterator<Item = &'static FormInfo> {
        self.0.iter().flatten().map(|table| table.info())
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        for table in self.0.iter().flatten() {
            (0..table.rows()).for_each(|row| _ = table.copy_row(row, &mut copy));
        }
        copy
    }
}
