from django.urls import path

from . import decisions, examinations, recordings, views

app_name = "weld"
urlpatterns = [
    path("welds/<int:pk>/", views.page, name="page"),
    path("welds/<int:pk>/heading/", views.heading, name="heading"),
    path("welds/<int:pk>/pulse/", views.pulse, name="pulse"),
    path("welds/<int:pk>/tracks/", views.tracks, name="tracks"),
    path("welds/<int:pk>/section/", views.section, name="section"),
    path("welds/<int:pk>/neighbours/", views.neighbours, name="neighbours"),
    path("welds/<int:pk>/history/", views.history, name="history"),
    path("welds/<int:pk>/next/", views.next_in_queue, name="next"),
    path("welds/<int:pk>/recordings/", recordings.listing, name="recordings"),
    path("recordings/<int:pk>/align/", recordings.correct_alignment, name="align"),
    path("recordings/<int:pk>/analyse/", recordings.analyse_again, name="analyse"),
    path("welds/<int:pk>/examinations/", examinations.listing, name="examinations"),
    path("welds/<int:pk>/examinations/add/", examinations.add, name="add_examination"),
    path("examinations/<int:pk>/void/", examinations.void, name="void_examination"),
    path("welds/<int:pk>/findings/", decisions.findings, name="findings"),
    path("welds/<int:pk>/indications/add/", decisions.add_indication, name="add_indication"),
    path("welds/<int:pk>/geometry/", decisions.confirm_geometry, name="confirm_geometry"),
    path("indications/<int:pk>/review/", decisions.review, name="review"),
    path("indications/<int:pk>/pass/", decisions.assign_pass, name="assign_pass"),
    path("welds/<int:pk>/verdict/", decisions.verdict, name="verdict"),
    path("welds/<int:pk>/decide/", decisions.decide, name="decide"),
    path("verdicts/<int:pk>/withdraw/", decisions.withdraw, name="withdraw_verdict"),
]
