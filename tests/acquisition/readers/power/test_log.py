from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.acquisition.readers.tabular import question, read, refusal, table


def log_of(header, *constants, times=None):
    """A log whose first column is the time, and whose others never change."""
    times = times or [n / 10 for n in range(10)]
    return table([header.split(","), *([time, *constants] for time in times)])


def timed(times, heading="Time"):
    return log_of(f"{heading},Current,Voltage", 100, 10.5, times=times)


@pytest.mark.parametrize(
    ("header", "current", "voltage"),
    [
        ("time,current,voltage", 150, 20),
        ("time_s,current_a,voltage_v", 150, 20),
        ("t,I,U", 150, 20),
        ("t/s,I/A,U/V", 150, 20),
        ("Time (sec),Amps,Volts", 150, 20),
        ("elapsed,WeldCurrent,ArcVoltage", 150, 20),
        ("Zeit in s,Schweißstrom in A,Spannung in V", 150, 20),
        ("Temps (s),Intensité (A),Tension (V)", 150, 20),
        ("Tiempo,Corriente,Voltaje", 150, 20),
        ("时间,焊接电流(A),焊接电压(V)", 150, 20),
        ("Time,Current (avg),Voltage (avg)", 150, 20),
        ("Time,Current (A DC),Voltage (mV)", 150, 0.02),
        ("Time,currentmA,voltagemV", 0.15, 0.02),
        ("TimeS,CurrentKA,VoltageV", 150_000, 20),
        ("time_s_rel,current_kA_avg,voltage_mV_mean", 150_000, 0.02),
        ("Время (с),Ток (кА),Напряжение (В)", 150_000, 20),
        ("时间（秒）,电流（毫安）,电压（千伏）", 0.15, 20_000),
        ("Czas [s],Prąd [A],Napięcie [V]", 150, 20),
        ("Time,Current [kA],Voltage [V]", 150_000, 20),
        ("Time,Beam current (mA),Accelerating voltage (kV)", 0.15, 20_000),
    ],
)
def test_usual_names_and_units_are_understood(header, current, voltage):
    log = read(log_of(header, 150, 20))

    assert (log.time_s[1], log.current_a[0], log.voltage_v[0]) == (0.1, current, voltage)


@pytest.mark.parametrize(
    ("heading", "channel", "value"),
    [
        ("Travel speed (mm/s)", "speed_mm_s", 60),
        ("speed_mm_min", "speed_mm_s", 1),
        ("Schweißgeschwindigkeit [cm/min]", "speed_mm_s", 10),
        ("Travel Speed (ipm)", "speed_mm_s", 25.4),
        ("Power (kW)", "power_w", 60_000),
        ("Energy [Wh]", "energy_j", 216_000),
        ("Speed", "speed_mm_s", None),
        ("Wire velocity (m/min)", "speed_mm_s", None),
        ("Weave speed (mm/s)", "speed_mm_s", None),
        ("Speed X (mm/s)", "speed_mm_s", None),
        ("Current speed (mm/s)", "speed_mm_s", 60),
        ("Current power (W)", "power_w", 60),
        ("Power", "power_w", None),  # Sixty of what? Neither watts nor kilowatts agree with U·I.
        ("Energy (kJ/mm)", "energy_j", None),
    ],
)
def test_further_channels_are_converted_and_never_guessed(heading, channel, value):
    found = getattr(read(log_of(f"Time,Current,Voltage,{heading}", 150, 20, 60)), channel)

    assert found is None if value is None else found[0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("heading", "name", "unit", "role", "value"),
    [
        ("Wire feed speed (m/min)", "Wire feed speed", "m/min", "wire_feed", 60),
        ("WFS [in/min]", "WFS", "m/min", "wire_feed", 1.524),
        ("Drahtgeschwindigkeit [m/min]", "Drahtgeschwindigkeit", "m/min", "wire_feed", 60),
        ("Velocità filo (m/min)", "Velocità filo", "m/min", "wire_feed", 60),
        ("Feed", "Feed", "", "wire_feed", 60),
        ("Feed [rpm]", "Feed", "rpm", "wire_feed", 60),
        ("Gas [l/min]", "Gas", "L/min", "gas_flow", 60),
        ("gas_flow_lpm", "gas_flow_lpm", "L/min", "gas_flow", 60),
        ("Gas flow (CFH)", "Gas flow", "L/min", "gas_flow", 28.317),
        ("Gasdurchfluss [m³/h]", "Gasdurchfluss", "L/min", "gas_flow", 1000),
        ("CO2 Weld Flow", "CO2 Weld Flow", "", "gas_flow", 60),
        ("Gas [bar]", "Gas", "bar", None, 60),
        ("Gas flow set [L/min]", "Gas flow set", "L/min", None, 60),
        ("Water flow [L/min]", "Water flow", "L/min", None, 60),
        ("Interpass (°C)", "Interpass", "°C", None, 60),
    ],
)
def test_other_columns_of_numbers_are_kept_with_their_units(heading, name, unit, role, value):
    (channel,) = read(log_of(f"Time,Current,Voltage,{heading},Index", 150, 20, 60, 1)).channels

    assert (channel.name, channel.unit, channel.role) == (name, unit, role)
    assert channel.values[0] == pytest.approx(value, rel=1e-4)


def test_a_bad_cell_in_another_column_is_a_gap_and_costs_nothing_else():
    gas = [15, "", "n/a", 65535, 14]
    rows = ([n / 10, 900, flow] for n, flow in reversed([*enumerate(gas)]))

    log = read(table([["Time", "Power [W]", "Gas flow"], *rows]))

    np.testing.assert_array_equal(log.channels[0].values, [15, np.nan, np.nan, np.nan, 14])


def test_set_values_and_other_circuits_give_way_to_the_measured_ones():
    header = "Time,Set current,Motor current,Actual current,Voltage max,Voltage"

    log = read(log_of(header, 1, 2, 150, 3, 20))

    assert (log.current_a[0], log.voltage_v[0]) == (150, 20)


@pytest.mark.parametrize("per_joule", [1, 1e-3])
def test_a_bare_counter_takes_the_unit_nearest_to_its_readings(per_joule):
    rows = ([n / 10, 100, 10, n * 120 * per_joule] for n in range(10))

    log = read(table([["time", "current", "voltage", "energy"], *rows]))

    assert log.energy_j[-1] == pytest.approx(1080)


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("Time,CH1,CH2", "No column was recognised"),
        ("Time,Current 1,Current 2", "may be in “Current 1” or “Current 2”"),
        ("Time,Current [%],Voltage", "unit of “Current [%]” is not known"),
        ("Time,Current %,Voltage", "unit of “Current %” is not known"),
        ("Time,Current x10,Voltage", "unit of “Current x10” is not known"),
        ("Time,Current,Voltage 0.1V", "unit of “Voltage 0.1V” is not known"),
        ("Time,Power,Gas", "“Power” gives no unit"),
        ("Time,Beam current,Voltage [kV]", "electron beam"),
    ],
)
def test_unclear_columns_are_asked_about_and_a_mapping_settles_them(header, reason):
    content = log_of(header, 150, 20)
    mapping = {
        "time": {"column": 0, "unit": "s"},
        "current": {"column": 1, "unit": "mA"},
        "voltage": {"column": 2, "unit": "kV"},
    }

    asked = question(content)

    assert asked.need == "columns"
    assert reason in str(asked)
    assert asked.context["header"] == header.split(",")
    assert asked.context["preview"][0] == ["0.0", "150", "20"]
    assert asked.context["guess"]["time"]["column"] == 0
    log = read(content, columns=mapping)
    assert (log.current_a[0], log.voltage_v[0]) == (0.15, 20_000)


def test_a_headers_key_outlasts_its_values_case_and_separator():
    def key(content):
        return question(content).context["key"]

    first = key(log_of("Time,CH1,CH2", 150, 20))

    assert first == key(log_of("TIME,ch1,ch2", 90, 12).replace(",", ";"))
    assert first != key(log_of("Time,CH2,CH1", 150, 20))


@pytest.mark.parametrize("choice", [{"column": 9, "unit": "W"}, {"column": 1, "unit": "hp"}])
def test_a_mapping_that_does_not_fit_is_asked_for_again(choice):
    assert question(log_of("Time,A1", 5), columns={"power": choice}).need == "columns"


@given(
    start=st.datetimes(datetime(1995, 1, 1), datetime(2060, 1, 1)),  # noqa: DTZ001
    at_midnight=st.booleans(),
    style=st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S.%f",
            "%Y-%m-%d %H:%M:%S.%f+02:00",
            "%Y/%m/%d %H:%M:%S.%fZ",
            "%d.%m.%Y %H:%M:%S.%f",
            '"%d.%m.%y %H:%M:%S,%f"',
            "%d/%m/%Y %H:%M:%S.%f",
            "%m/%d/%Y %I:%M:%S.%f %p",
            "%d-%b-%Y %H:%M:%S.%f",
            "%H:%M:%S.%f",
            "%M:%S.%f",
        ]
    ),
)
def test_any_spelling_of_the_time_gives_the_same_seconds(start, at_midnight, style):
    if at_midnight:
        start = start.replace(hour=23, minute=59, second=58)
    moments = [start + timedelta(seconds=n / 2) for n in range(10)]

    log = read(timed([moment.strftime(style) for moment in moments]))

    np.testing.assert_allclose(log.time_s, np.arange(10) / 2, atol=1e-6)


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_an_epoch_takes_its_unit_from_its_size(per_second):
    log = read(timed([(1_780_000_000 + n) * per_second for n in range(5)], "timestamp"))

    np.testing.assert_allclose(log.time_s, range(5), atol=1e-6)
    assert log.provenance.recorded_at == datetime(2026, 5, 28, 20, 26, 40, tzinfo=UTC)


def test_a_spreadsheets_count_of_days_is_read_as_days():
    log = read(timed([46095.5 + n / 864_000 for n in range(5)]))

    np.testing.assert_allclose(log.time_s, np.arange(5) / 10, atol=1e-5)


def test_a_date_that_reads_two_ways_is_kept_only_once_its_order_is_given():
    content = timed([f"03/04/2026 10:00:0{n}" for n in range(5)])

    assert read(content).provenance.recorded_at is None
    assert read(content, date_order="day_first").provenance.recorded_at.month == 4


def test_dates_whose_order_changes_the_times_are_asked_about():
    content = timed([f"0{day}/04/2026 10:00:0{n}" for day in (1, 5) for n in range(5)])

    assert question(content).need == "date_order"


@pytest.mark.parametrize("step", [100, 1, 1e-6], ids=["milliseconds", "rows", "days"])
def test_bare_times_that_may_be_something_else_are_not_taken_for_seconds(step):
    assert f"rises in steps of {step}" in str(question(timed([n * step for n in range(10)])))


def test_a_time_of_day_without_its_colons_has_no_gap_at_the_minute():
    assert read(timed([115958, 115959, 120000, 120001])).time_s.tolist() == [0, 1, 2, 3]


def test_readings_that_stand_still_with_the_arc_off_count_as_none():
    rows = zip(range(7), [0, 0, 1, 1, 0, 0, 0], [90, 90, 90, 90, 60, 40, 40], strict=True)

    log = read(table([["Time [s]", "Arc on", "Power [W]"], *rows]))

    assert log.power_w.tolist() == [0, 0, 90, 90, 60, 0, 0]


def test_a_bare_count_of_rows_takes_the_given_rate():
    assert read(timed(range(10)), rate_hz=4).time_s[-1] == 2.25


@pytest.mark.parametrize(("current", "voltage"), [(150, 20_000), (150_000, 20)])
def test_bare_readings_that_no_arc_has_are_asked_about(current, voltage):
    assert question(log_of("Time,Current,Voltage", current, voltage)).need == "columns"


def test_a_list_with_a_row_for_each_weld_is_no_log():
    assert "a row for each weld" in refusal(timed([f"10:{n}0:07" for n in range(6)]))


def test_the_intervals_between_rows_are_not_their_times():
    assert "goes up and down" in refusal(timed([0.1, 0.102, 0.099, 0.101] * 5, "Time [s]"))


def test_a_summary_below_the_readings_is_left_out():
    log = read(timed([0.1, 0.2, 0.3, 0.4] + [n / 2 for n in range(1, 9)]) + "Arc time,20\nEnd\n")

    assert log.time_s.size == 12
    assert "from line 14" in log.provenance.notes[0]


@pytest.mark.parametrize(
    "times",
    [["2026-03-14 10:00"] * 5 + ["2026-03-14 10:01"] * 5, ["1.78E+12"] * 10],
    ids=["minutes", "rounded epoch"],
)
def test_times_that_a_spreadsheet_rounded_away_ask_for_the_rate(times):
    assert question(timed(times)).need == "rate_hz"
    assert read(timed(times), rate_hz=4).time_s[-1] == 2.25


def test_samples_that_share_a_whole_second_are_spread_over_it():
    log = read(timed([f"10:00:0{n // 4}" for n in range(2, 15)]))

    np.testing.assert_allclose(log.time_s, np.arange(13) / 4)


def test_stamps_that_step_back_a_little_are_sorted_with_their_values():
    rows = [[0.0, 1], [0.1, 2], [0.21, 4], [0.2, 3], [0.3, 5]]

    assert read(table([["Time", "Power [W]"], *rows])).power_w.tolist() == [1, 2, 3, 4, 5]


def test_a_clock_that_starts_again_begins_a_later_pass():
    log = read(timed([n / 10 for n in range(20)] * 2))

    assert log.time_s[20] - log.time_s[19] == pytest.approx(5)
    assert "starts again on line 22" in log.provenance.notes[-1]


def test_any_other_jump_back_is_refused():
    times = [n / 10 for n in [*range(30), *range(10, 40)]]

    assert "Line 32, column “Time”: the time steps back by 1.9 s" in refusal(timed(times))


def test_a_stray_empty_cell_is_bridged_and_said_so_but_many_are_refused():
    rows = [[n / 10, "" if n == 30 else 100 + n, 10] for n in range(40)]
    header = ["Time [s]", "Current", "Voltage"]

    log = read(table([header, *rows]))

    assert log.current_a[30] == 129
    assert "Line 32, column “Current” is empty" in log.provenance.notes[0]
    assert "is empty, like 10% of that column" in refusal(table([header, *rows[25:35]]))


def test_columns_may_stay_empty_while_the_logger_idles():
    rows = ([7 if n > 250 else "", n / 10, 100, 10, 5 if n > 250 else ""] for n in range(600))

    log = read(table([["Job", "Time", "Current", "Voltage", "Speed [mm/s]"], *rows]))

    assert (log.time_s.size, log.speed_mm_s[-1]) == (600, 5)


@pytest.mark.parametrize("mark", ["9.9e37", "65535", "-9999"])
def test_a_meters_overload_mark_is_refused(mark):
    assert "overload" in refusal(timed([0.1, 0.2, 0.3]).replace("100", mark, 1))


def test_a_further_column_with_units_in_its_cells_is_left_out_with_a_note():
    rows = [[n / 10, 900, "12.5 L/min", "root"] for n in range(9)]

    log = read(table([["Time [s]", "Power [W]", "Gas flow", "Pass"], *rows]))

    assert log.channels == ()
    assert log.provenance.notes == ("“Gas flow” was left out, since its cells hold units.",)
