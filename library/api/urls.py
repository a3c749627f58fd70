from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import APIRootView, DefaultRouter

from library.api import (
    bulk_edits,
    checks,
    classify,
    comparisons,
    document_files,
    documents,
    imports,
    jobs,
    keywords,
    promise,
    proposals,
    report,
    repositories,
    schemes,
    topics,
    trained,
    unknown_headings,
    vocabularies,
)
from library.services.accounts.roles import Role


class RootView(APIRootView):
    roles = {"get": Role.READER}


router = DefaultRouter()
router.APIRootView = RootView
router.include_format_suffixes = False
router.register("documents", documents.DocumentViewSet, "document")
router.register("bulk_edits", bulk_edits.BulkEditViewSet, "bulk_edit")
router.register("barred_words", keywords.BarredWordViewSet, "barred_word")
router.register("imports", imports.ImportViewSet, "import")
router.register("repositories", repositories.RepositoryViewSet, "repository")
router.register("unknown_headings", unknown_headings.UnknownHeadingViewSet, "unknown_heading")
router.register("schemes", schemes.SchemeViewSet, "scheme")
router.register("topics", topics.TopicViewSet, "topic")
router.register("proposed_topics", proposals.ProposedTopicViewSet, "proposed_topic")
router.register("models", trained.ModelViewSet, "model")
router.register("evaluations", trained.EvaluationViewSet, "evaluation")
router.register("comparisons", comparisons.ComparisonViewSet, "comparison")
router.register("promises", promise.PromiseViewSet, "promise")
router.register("spot_checks", checks.SpotCheckViewSet, "spot_check")
router.register("doubtful_labels", checks.DoubtfulLabelViewSet, "doubtful_label")
router.register("jobs", jobs.JobViewSet, "job")

app_name = "api"
urlpatterns = [
    path("classify/", classify.ClassifyView.as_view(), name="classify"),
    path("documents/<int:pk>/keywords/", keywords.DocumentKeywordsView.as_view(), name="document_keywords"),
    path("documents/<int:pk>/files/", document_files.DocumentFilesView.as_view(), name="document_files"),
    path("documents/<int:pk>/files/<slug:sha256>/", document_files.DocumentFileView.as_view(), name="document_file"),
    path("settings/", promise.SettingsView.as_view(), name="settings"),
    path("report/", report.ReportView.as_view(), name="report"),
    path("export/", imports.ExportView.as_view(), name="export"),
    path("vocabulary/", vocabularies.VocabularyView.as_view(), name="vocabulary"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    *router.urls,
]
