from inspections.models import Weld


def test_a_code_that_excel_saved_to_csv_as_a_date_is_refused(shop):
    codes, dates = ["01-02-03", "1-2", "SEP-10"], ["2-Jan", "01. Feb", "Mar-45", "1/2/2003"]

    job = shop.load("Specimen,Weld\n" + "".join(f"S1,{each}\n" for each in codes + dates))

    assert sorted(Weld.objects.values_list("code", flat=True)) == codes
    reasons = [row["reasons"][0] for row in job.rows if row["action"] == "refuse"]
    assert ["turned this code into a date" in each for each in reasons] == [True] * len(dates)
