import java.security.PrivilegedExceptionAction;
import java.util.*;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.*;
import org.apache.hadoop.yarn.util.Records;

/** Plays the clients and the application masters. */
final class Apps {
  private static final String RECORDS = "org.apache.hadoop.yarn.api.records.";

  private static final class App {
    ApplicationId id;
    RMAppAttempt attempt;
    UserGroupInformation master;
    int responseId;
    final List<Container> granted = new ArrayList<>();
  }

  long containersGranted;
  SteppedResourceManager rm;
  private final Nodes nodes;
  private final Map<Integer, App> byNumber = new LinkedHashMap<>();
  private final Set<App> withMaster = new LinkedHashSet<>();

  Apps(Nodes nodes) {
    this.nodes = nodes;
  }

  /** Starts new masters, and lets every master fetch its new containers. */
  void settle() throws Exception {
    for (RMAppAttempt attempt; (attempt = rm.toLaunch.poll()) != null; ) {
      launch(attempt);
    }
    withMaster.removeIf(app -> app.attempt.getAppAttemptState() != RMAppAttemptState.RUNNING);
    for (App app : withMaster) {
      Object scheduled = Reflect.call(
          rm.getResourceScheduler(), "getApplicationAttempt", app.attempt.getAppAttemptId());
      Collection<?> fresh = Reflect.get(scheduled, "newlyAllocatedContainers");
      Map<?, ?> grown = Reflect.get(scheduled, "newlyIncreasedContainers");
      if (!fresh.isEmpty() || (grown != null && !grown.isEmpty())) {
        allocate(app, request(app));
        rm.drain();
      }
    }
  }

  void submit(Command c) throws Exception {
    App app = new App();
    int number = c.number("app", 0);
    app.id = ApplicationId.newInstance(SteppedResourceManager.CLUSTER_TIMESTAMP, number);
    if (byNumber.putIfAbsent(number, app) != null) {
      throw new IllegalArgumentException("app " + number + " was already submitted");
    }
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(app.id);
    submission.setApplicationName("job-" + number);
    submission.setQueue(c.text("queue", "default"));
    submission.setPriority(Priority.newInstance(c.number("priority", 0)));
    submission.setMaxAppAttempts(c.number("attempts", 1));
    submission.setResource(c.size());
    submission.setNodeLabelExpression(c.text("label", null));
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    as(UserGroupInformation.createRemoteUser(c.text("user", "alice")), () -> context()
        .getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(submission)));
  }

  private void launch(RMAppAttempt attempt) throws Exception {
    ApplicationAttemptId id = attempt.getAppAttemptId();
    App app = byNumber.get(id.getApplicationId().getId());
    Token<AMRMTokenIdentifier> token = context().getAMRMTokenSecretManager().createAndGetAMRMToken(id);
    ((RMAppAttemptImpl) attempt).setAMRMToken(token);
    rm.post(new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED));
    rm.drain();
    app.master = UserGroupInformation.createRemoteUser(id.toString());
    app.master.addTokenIdentifier(token.decodeIdentifier());
    start(app, attempt.getMasterContainer());
    register(app, attempt);
    withMaster.add(app);
  }

  private void register(App app, RMAppAttempt attempt) throws Exception {
    app.attempt = attempt;
    app.responseId = 0;
    as(app.master, () -> context().getApplicationMasterService()
        .registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, "")));
    rm.drain();
  }

  /** After a restart. The masters do not repeat their asks. */
  void registerAgain() throws Exception {
    for (App app : withMaster) {
      register(app, context().getRMApps().get(app.id).getCurrentAppAttempt());
    }
  }

  /** As Hadoop's client does, this asks for each named node's rack too, and for any node. */
  void ask(Command c) throws Exception {
    App app = running(c);
    Map<String, Boolean> places = new LinkedHashMap<>();
    for (String node : c.texts("nodes")) {
      Command.need(nodes.byName.get(node), "node");
      places.put(Racks.OF_HOST.get(node), c.flag("relax", true));
      places.put(node, true);
    }
    c.texts("racks").forEach(rack -> places.put(rack, true));
    places.put(ResourceRequest.ANY, c.flag("relax", true));
    List<ResourceRequest> asks = new ArrayList<>();
    places.forEach((place, relax) -> asks.add(ResourceRequest.newInstance(
        Priority.newInstance(c.number("priority", 1)), place, c.size(), c.number("count", 1), relax,
        place.equals(ResourceRequest.ANY) ? c.text("label", null) : null)));
    AllocateRequest request = request(app);
    request.setAskList(asks);
    allocate(app, request);
  }

  void blacklist(Command c) throws Exception {
    AllocateRequest request = request(running(c));
    request.setResourceBlacklistRequest(
        ResourceBlacklistRequest.newInstance(c.texts("add"), c.texts("remove")));
    allocate(running(c), request);
  }

  void release(Command c) throws Exception {
    AllocateRequest request = request(running(c));
    request.setReleaseList(new ArrayList<>(List.of(container(c).getId())));
    allocate(running(c), request);
  }

  /** A container shrinks at once, and grows when its node is next scheduled and has room. */
  @SuppressWarnings({"deprecation", "rawtypes", "unchecked"})
  void resizeContainer(Command c) throws Exception {
    Container now = rm.getResourceScheduler().getRMContainer(container(c).getId()).getContainer();
    Class types = Command.need(Reflect.find(RECORDS + "ContainerUpdateType"), "call in this release");
    boolean grows = c.size().getMemory() > now.getResource().getMemory();
    Object update = Reflect.call(Reflect.find(RECORDS + "UpdateContainerRequest"), "newInstance",
        Reflect.call(now, "getVersion"), now.getId(),
        Enum.valueOf(types, grows ? "INCREASE_RESOURCE" : "DECREASE_RESOURCE"), c.size(), null);
    AllocateRequest request = request(running(c));
    Reflect.call(request, "setUpdateRequests", new ArrayList<>(List.of(update)));
    allocate(running(c), request);
  }

  void move(Command c) throws Exception {
    String queue = c.text("queue", null);
    if (Reflect.find(RMApp.class.getPackageName() + ".RMAppMoveEvent") == null) {
      context().getClientRMService().moveApplicationAcrossQueues(
          MoveApplicationAcrossQueuesRequest.newInstance(app(c).id, queue));
      return;
    }
    // Before 2.9 the client call waits for the dispatcher, which is this thread.
    RMApp app = context().getRMApps().get(app(c).id);
    app.setQueue(rm.getResourceScheduler().moveApplication(app.getApplicationId(), queue));
  }

  void finish(Command c) throws Exception {
    App app = running(c);
    as(app.master, () -> context().getApplicationMasterService().finishApplicationMaster(
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "")));
    rm.drain();
    Container master = app.attempt.getMasterContainer();
    nodes.heartbeat(nodes.of(master), master.getId());
  }

  void kill(Command c) throws Exception {
    context().getClientRMService().forceKillApplication(KillApplicationRequest.newInstance(app(c).id));
  }

  Container container(Command c) {
    List<Container> granted = app(c).granted;
    int nth = c.number("container", 0);
    Container container =
        Command.need(0 < nth && nth <= granted.size() ? granted.get(nth - 1) : null, "container");
    Command.need(rm.getResourceScheduler().getRMContainer(container.getId()), "container");
    return container;
  }

  private static AllocateRequest request(App app) {
    return AllocateRequest.newInstance(app.responseId, 0, new ArrayList<>(), new ArrayList<>(), null);
  }

  private void allocate(App app, AllocateRequest request) throws Exception {
    AllocateResponse response =
        as(app.master, () -> context().getApplicationMasterService().allocate(request));
    app.responseId = response.getResponseId();
    response.getAllocatedContainers().forEach(container -> start(app, container));
  }

  private void start(App app, Container container) {
    app.granted.add(container);
    nodes.of(container).running.put(container.getId(), container);
    containersGranted++;
  }

  private App app(Command c) {
    return Command.need(byNumber.get(c.number("app", 0)), "app");
  }

  private App running(Command c) {
    return Command.need(withMaster.contains(app(c)) ? app(c) : null, "running master");
  }

  private RMContext context() {
    return rm.getRMContext();
  }

  private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action)
      throws Exception {
    return user.doAs(action);
  }
}
