//! A scenario that has not been started.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::call::detached;

#[pyclass(module = "flockwork._core")]
pub struct Scenario(pub flockwork_scenario::Scenario);

#[pymethods]
impl Scenario {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || flockwork_scenario::Scenario::open(path).map(Self))
    }

    #[staticmethod]
    fn parse(py: Python, name: &str, text: &str) -> PyResult<Self> {
        detached(py, || flockwork_scenario::Scenario::parse(name, text).map(Self))
    }

    fn set(&mut self, py: Python, assignment: &str) -> PyResult<()> {
        detached(py, || self.0.set(assignment))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.get(key)
    }

    fn give_file(&mut self, name: &str, text: &str) {
        self.0.give_file(name, text);
    }
}
