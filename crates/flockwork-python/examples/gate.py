"""Measures the flow through the gate of the `bottleneck` scenario with PedPy."""

import flockwork
import pedpy  # type: ignore[import-untyped, unused-ignore]

sim = flockwork.Simulation("bottleneck")
trajectories = flockwork.to_pedpy(sim.record(every=5))

gate = pedpy.MeasurementLine([(0.5, -0.5), (0.5, 0.5)])
_, crossings = pedpy.compute_n_t(traj_data=trajectories, measurement_line=gate)
seconds = crossings["frame"] / trajectories.frame_rate
flow = (len(seconds) - 1) / (seconds.max() - seconds.min())

front = pedpy.MeasurementArea([(-1.5, -0.5), (-0.5, -0.5), (-0.5, 0.5), (-1.5, 0.5)])
density = pedpy.compute_classic_density(traj_data=trajectories, measurement_area=front)["density"]

print(f"{len(seconds)} people passed, {flow:.2f} a second, from up to {density.max():.0f} per m²")
assert len(seconds) == sim.metrics("crossed:gate")["crossed:gate"]
