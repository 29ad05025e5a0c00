"""Small .nde files, built to the specification's layout."""

import json

import h5py
import numpy as np
import pytest


class NdeBuilder:
    """Holds a version 4 set-up and its arrays, for a test to alter before it writes them."""

    def __init__(self, path):
        self.path, self.arrays = path, {}
        grid = [
            {"axis": axis, "motionDeviceId": 7, "quantity": 6, "resolution": 0.002}
            for axis in ("UCoordinate", "VCoordinate")
        ]
        plate = {"thickness": 0.02, "material": {"name": "Steel"}}
        self.setup = {
            "version": "4.1.0",
            "scenario": "General Weld",
            "groups": [],
            "motionDevices": [{"id": 7, "encoder": {"mode": "Quadrature"}}],
            "dataMappings": [{"id": 3, "specimenId": 5, "discreteGrid": {"dimensions": grid}}],
            "specimens": [
                {"id": 0, "plateGeometry": {"thickness": 0.099}},
                {"id": 5, "plateGeometry": plate},
            ],
            "probes": [{"id": 2, "wedgeAssociation": {"wedgeId": 4}}],
            "wedges": [{"id": 4, "positioning": {"skewAngle": 270}}],
        }

    def array_group(self, angles=(40, 50, 60), *, name="PA", **beam_fields):
        beams = [
            {
                "velocity": 3200,
                "skewAngle": 90,
                "refractedAngle": angle,
                "uCoordinateOffset": 0,
                "vCoordinateOffset": -0.03 + 0.001 * index,
                "ultrasoundOffset": 2e-6,
            }
            | beam_fields
            for index, angle in enumerate(angles)
        ]
        axes = [self.axis("UCoordinate", 6), {"axis": "Beam", "beams": beams}]
        acquisition = {"pulseEcho": {"probeId": 2}, "rectification": "Full"}
        return self._add(name, {"ultrasonicPhasedArray": acquisition}, axes, (6, len(beams)))

    def single_group(self, *, name="UT", order="UV", shape=(6, 1), tofd=False):
        axes = [
            self.axis(f"{letter}Coordinate", size, offset={"U": 0.1, "V": -0.005}[letter])
            for letter, size in zip(order, shape, strict=True)
        ]
        acquisition = {"velocity": 5900, "beams": [{"refractedAngle": 60}], "wedgeDelay": 3e-6}
        if tofd:
            acquisition |= {"tofd": {"pulserProbeId": 2, "pcs": 0.059}, "rectification": "None"}
        else:
            acquisition |= {"pulseEcho": {"probeId": 2}, "rectification": "Full"}
        group = self._add(name, {"ultrasonicConventional": acquisition}, axes, shape)
        if tofd:
            group["datasets"][0]["dataValue"] |= {"min": -32767, "unitMin": -100}
        return group

    @staticmethod
    def axis(name, quantity, **fields):
        return {"axis": name, "quantity": quantity, "resolution": 0.002} | fields

    def _add(self, name, process, axes, shape):
        number = len(self.setup["groups"])
        time = {"axis": "Ultrasound", "quantity": 400, "resolution": 5e-8}
        amplitude = {
            "dataClass": "AScanAmplitude",
            "path": f"/Public/Groups/{number}/Amplitude",
            "dimensions": [*axes, time],
            "dataValue": {"min": 0, "max": 32767, "unitMin": 0, "unitMax": 100},
        }
        status = {
            "dataClass": "AScanStatus",
            "path": f"/Public/Groups/{number}/Status",
            "dataValue": {"hasData": 1, "saturated": 2, "noSynchro": 4},
        }
        self.arrays[amplitude["path"]] = np.zeros((*shape, 400), "<i2")
        self.arrays[status["path"]] = np.ones(shape, "u1")
        processes = [{"id": 0, "dataMappingId": 3} | process]
        group = {"name": name, "datasets": [amplitude, status], "processes": processes}
        self.setup["groups"].append(group)
        return group

    def amplitude(self, group):
        return self.arrays[group["datasets"][0]["path"]]

    def status(self, group):
        return self.arrays[group["datasets"][1]["path"]]

    def write(self, **storage):
        with h5py.File(self.path, "w") as file:
            file["Public/Setup"] = np.bytes_(json.dumps(self.setup))
            for path, array in self.arrays.items():
                file.create_dataset(path, data=array, **storage)
        return self.path


@pytest.fixture
def nde(tmp_path):
    return NdeBuilder(tmp_path / "scan")
