//! A scenario that has not been started.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::arrays::{self, Given};
use crate::call::detached;

#[pyclass(module = "flockwork._core")]
pub struct Scenario(pub flockwork_loader::Scenario);

#[pymethods]
impl Scenario {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || flockwork_scenario::open(path).map(Self))
    }

    #[staticmethod]
    fn parse(py: Python, name: &str, text: &str) -> PyResult<Self> {
        detached(py, || flockwork_loader::Scenario::parse(name, text).map(Self))
    }

    fn set(&mut self, py: Python, assignment: &str) -> PyResult<()> {
        detached(py, || self.0.set(assignment))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.get(key)
    }

    fn give(&mut self, files: Vec<Given>) {
        for (name, arrays) in arrays::copy(files) {
            self.0.files_mut().give(name, arrays);
        }
    }
}
