from django.urls import URLPattern, URLResolver, include, path

from chatapp.chat.views import (
    chats,
    facts,
    files,
    messages,
    pages,
    panel,
    restarts,
    search,
    sending,
    tidies,
)

_message = [
    path("", messages.text, name="message-text"),
    path("edit/", messages.edit, name="message-edit"),
    path("regenerate/", messages.regenerate, name="message-regenerate"),
    path("continue/", messages.carry_on, name="message-continue"),
    path("switch/", messages.switch, name="message-switch"),
    path("pin/", messages.pin, name="message-pin"),
    path("rate/", messages.rate, name="message-rate"),
    path("delete/", messages.delete, name="message-delete"),
    path("seen/", messages.seen, name="message-seen"),
]

_fact = [
    path("", facts.edit, name="fact-edit"),
    path("pin/", facts.pin, name="fact-pin"),
    path("share/", facts.share, name="fact-share"),
    path("forget/", facts.forget, name="fact-forget"),
    path("unforget/", facts.unforget, name="fact-unforget"),
]

_chat: list[URLPattern | URLResolver] = [
    path("", pages.chat, name="chat"),
    path("send/", sending.send, name="send"),
    path("stop/", sending.stop, name="stop"),
    path("transcript/", pages.transcript, name="transcript"),
    path("options/", chats.options, name="chat-options"),
    path("pin/", chats.pin, name="chat-pin"),
    path("archive/", chats.archive, name="chat-archive"),
    path("delete/", chats.delete, name="chat-delete"),
    path("restart/", restarts.restart_chat, name="restart"),
    path("panel/", panel.panel, name="panel"),
    path("instructions/", panel.instructions, name="instructions"),
    path("tidy/", tidies.tidy, name="tidy"),
    path("tidy/redo/", tidies.redo, name="tidy-redo"),
    path("tidy/automatic/", tidies.automatic, name="tidy-automatic"),
    path("tidy/<int:compaction_id>/undo/", tidies.undo, name="tidy-undo"),
    path("tidy/<int:compaction_id>/summary/", tidies.edit_summary, name="tidy-summary"),
    path("facts/", facts.add, name="fact-add"),
    path("facts/<int:fact_id>/", include(_fact)),
    path("m/<int:message_id>/", include(_message)),
]

urlpatterns = [
    path("", pages.new_chat, name="new-chat"),
    path("c/<uuid:chat_id>/", include(_chat)),
    path("chats/", chats.chat_list, name="chats"),
    path("search/", search.search, name="search"),
    path("example/", chats.open_example, name="example"),
    path("memory/", facts.everywhere, name="everywhere"),
    path("memory/<int:fact_id>/", facts.change_everywhere, name="everywhere-fact"),
    path("files/", files.upload, name="upload"),
    path("files/<uuid:attachment_id>/", files.download, name="download"),
    path("files/<uuid:attachment_id>/discard/", files.discard, name="discard"),
]
