"""How containers and attempts begin and end."""

from capledger import events as ev
from capledger.core.app import App, Container
from capledger.core.java_order import container_code, hash_order, node_code
from capledger.core.scheduler import activation, user_limits
from capledger.core.scheduler.allocation import drop_reservation
from capledger.core.scheduler.state import ANYWHERE, Attempt, Job, State, Wish
from capledger.events import NOTHING, ContainerId, Partition

AM_PRIORITY = 0


def begin_attempt(state: State, app: App, number: int) -> None:
    state.attempts_begun += 1
    state.jobs[app.id].attempt = Attempt(number, state.attempts_begun)
    state.emit(ev.AttemptStarted(app.id, held_back=not activation.may_run(state, app)))
    activation.join_queue(state, app)


def ask_for_master(state: State, app: App) -> None:
    wishes = {ANYWHERE: Wish(app.am_size or NOTHING, 1)}
    change_ask(state, app, AM_PRIORITY, app.am_partition or "", wishes)


def change_ask(
    state: State, app: App, priority: int, at: Partition, wishes: dict[str, Wish]
) -> None:
    """Wishes for places that are not named again stay, until the ask is withdrawn."""
    attempt, size, count = state.jobs[app.id].attempt, wishes[ANYWHERE].size, wishes[ANYWHERE].count
    is_new = priority not in app.asks
    attempt.wishes.setdefault(priority, {}).update(wishes)
    attempt.partitions_asked.add(at)
    attempt.needs_ranking |= state.policy(app.queue).weighs_size and app.master is not None
    state.emit(ev.AskChanged(app.id, priority, size, count, at))
    if not count:
        del attempt.wishes[priority]
    if not app.asks:
        user_limits.stops_asking(state, app, app.queue)
    elif count and is_new:
        user_limits.starts_asking(state, app)


def containers_in_order(state: State, app: App) -> list[Container]:
    """Its containers, then its reservations, as the RM goes through them."""
    attempt = state.jobs[app.id].attempt
    live = hash_order(app.containers, container_code, attempt.most_containers)
    reserved = (
        on[node] for _, on in sorted(attempt.reserved.items()) for node in hash_order(on, node_code)
    )
    return [*map(app.holding, (*live, *reserved))]


def end_container(state: State, app: App, container: ContainerId, reason: ev.EndReason) -> None:
    """What the RM ends stays on its node until the next heartbeat, if the node has launched it."""
    held, job = app.containers[container], state.jobs[app.id]
    attempt = job.attempt
    host, size = state.hosts[held.node or ""], held.size or NOTHING
    lingers = reason != "finished" and container in host.launched
    user_limits.usage_changes(state, app.queue, app.user, [(held.partition or "", -size)])
    attempt.needs_ranking, attempt.memory = True, attempt.memory - size.memory
    if container in job.numbers:
        del job.containers[job.numbers.pop(container)]
    state.emit(ev.ContainerCompleted(app.id, container, reason, lingers))
    if not lingers:
        del host.containers[container]
        host.launched.discard(container)
    if container == app.master:
        state.lost_masters.append((app, reason == "finished"))
    if (priority := attempt.answered.pop(container, None)) is not None:  # Its AM never saw it.
        count = app.asks[priority].count if priority in app.asks else 0
        change_ask(
            state, app, priority, held.asked_partition or "", {ANYWHERE: Wish(size, count + 1)}
        )


def end_attempt(state: State, app: App) -> None:
    for held in containers_in_order(state, app):
        if held.reserved:
            drop_reservation(state, app, held.id)
        else:
            end_container(state, app, held.id, "killed")
    state.lost_masters = [lost for lost in state.lost_masters if lost[0] is not app]
    activation.note_leftover(state, app)
    was_runnable = app.attempt != "held_back"
    state.jobs[app.id].attempt.running = False
    state.emit(ev.AttemptFinished(app.id))
    leave_queue(state, app, app.queue)
    if was_runnable:
        activation.admit_after_leaving(state, app.queue, app.user)


def leave_queue(state: State, app: App, leaf: ev.QueuePath) -> None:
    user_limits.attempt_left(state, leaf, app.user)
    activation.activate_waiting(state, state.cluster.queues[leaf])


def end_app(state: State, app: App, outcome: ev.Outcome) -> None:
    user_limits.stops_asking(state, app, app.queue)
    state.emit(ev.AppFinished(app.id, outcome))
    del state.jobs[app.id]


def settle(state: State) -> None:
    """What follows by itself: attempts without an AM end, AMs start, and fetch their containers."""
    if state.lost_masters:
        _end_lost_attempts(state)
    if state.to_fetch:
        for app in state.to_fetch:
            if app in state.jobs and state.jobs[app].attempt.answered:
                _fetch(state, state.cluster.apps[app], state.jobs[app])
        state.to_fetch.clear()


def _end_lost_attempts(state: State) -> None:
    lost, state.lost_masters = state.lost_masters, []
    for app, _ in lost:
        end_attempt(state, app)
    retried = [app for app, own_fault in lost if _goes_on(state, app, own_fault)]
    for app in retried:
        ask_for_master(state, app)


def _fetch(state: State, app: App, job: Job) -> None:
    job.attempt.running = True
    user_limits.master_calls(state, app)
    for container in job.attempt.answered:
        state.hosts[app.containers[container].node or ""].starting.append(container)
        job.fetched += 1
        job.containers[job.fetched], job.numbers[container] = container, job.fetched
    job.attempt.answered.clear()


def _goes_on(state: State, app: App, own_fault: bool) -> bool:
    """An AM that was taken away is no failure, unless the app allows only one attempt."""
    job = state.jobs[app.id]
    job.failures += own_fault or job.attempts_allowed == 1
    if job.finishing or job.failures >= job.attempts_allowed:
        end_app(state, app, "completed" if job.finishing else "failed")
        return False
    begin_attempt(state, app, job.attempt.number + 1)
    return True
