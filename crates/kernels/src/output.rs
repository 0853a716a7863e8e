use std::marker::PhantomData;

/// A buffer of which several threads each write their own parts.
pub struct Output<'a> {
    start: *mut f32,
    length: usize,
    _borrow: PhantomData<&'a mut [f32]>,
}

// SAFETY: the pointer is only used through `write`, whose callers keep to separate ranges.
unsafe impl Sync for Output<'_> {}

impl<'a> Output<'a> {
    pub fn new(values: &'a mut [f32]) -> Self {
        Self { start: values.as_mut_ptr(), length: values.len(), _borrow: PhantomData }
    }

    /// # Safety
    /// No other thread may write to the same range.
    #[inline(always)]
    pub unsafe fn write(&self, at: usize, values: &[f32]) {
        assert!(at <= self.length && values.len() <= self.length - at);
        // SAFETY: the range lies within the borrowed buffer, and the caller alone has it.
        unsafe { self.start.add(at).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }
}
