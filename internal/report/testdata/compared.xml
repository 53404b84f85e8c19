<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="audit" tests="4" failures="1" errors="0" skipped="2">
  <testsuite name="audit" tests="4" failures="1" errors="0" skipped="2">
    <testcase classname="quota/exceeded" name="prod ResourceQuota/shop/compute requests.cpu (0000000000000003)" file="shop/quota.yaml" time="0">
      <failure type="error" message="namespace &#34;shop&#34; reserves 9500m of requests.cpu, 1500m over its quota of 8 (ResourceQuota/shop/compute)">shop/quota.yaml:3: namespace &#34;shop&#34; reserves 9500m of requests.cpu, 1500m over its quota of 8 (ResourceQuota/shop/compute)&#xA;4800m  Deployment/shop/web  8 x (500m + 100m sidecar &#34;proxy&#34;)  shop/web.yaml:7&#xA;3000m  StatefulSet/shop/db  3 x 1000m  shop/db.yaml:8&#xA;1700m  2 more contributors&#xA;shop/web.yaml:9: spec.replicas of Deployment/shop/web went from 4 to 8, which adds most&#xA;help: free 1500m, or raise requests.cpu to at least 9500m</failure>
    </testcase>
    <testcase classname="quota/incomplete" name="prod DaemonSet/logs/agent spec.template (0000000000000002)" file="logs/templates/agent.yaml" time="0">
      <system-out>warning: logs/templates/agent.yaml:1: DaemonSet/logs/agent runs on an unknown number of nodes (spec.template; rendered by Helm)&#xA;No Node is among the inputs.&#xA;The sum leaves it out.</system-out>
    </testcase>
    <testcase classname="graph/unknown-field" name="prod ResourceGraphDefinition/webapp (0000000000000001)" file="graphs/webapp.yaml" time="0">
      <skipped message="unchanged">unchanged: graphs/webapp.yaml:131: ${schema.spec.replcas}: schema.spec has no field &#34;replcas&#34; (ResourceGraphDefinition/webapp)&#xA;graphs/webapp.yaml:12: similar field declared here&#xA;help: did you mean &#34;replicas&#34;?</skipped>
    </testcase>
    <testcase classname="quota/exceeded-at-peak" name="prod shop/quota.yaml (0000000000000004)" file="shop/quota.yaml" time="0">
      <skipped message="unchanged">unchanged: shop/quota.yaml:9: namespace &#34;shop&#34; needs 17Gi of requests.memory during a rollout</skipped>
    </testcase>
  </testsuite>
</testsuites>
